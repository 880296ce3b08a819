import { TemplateError } from "../jinja/errors.ts";
import { RequestError } from "./errors.ts";

export type Refusal = TemplateError | RequestError;
export type Attempt<Value> = { readonly value: Value } | { readonly refusal: Refusal };

export function isRefusal(error: unknown): error is Refusal {
  return error instanceof TemplateError || error instanceof RequestError;
}

/** Runs a render, and gives a refusal as data. */
export function attempt<Value>(render: () => Value): Attempt<Value> {
  try {
    return { value: render() };
  } catch (error) {
    if (isRefusal(error)) return { refusal: error };
    throw error;
  }
}

export function valueOf<Value>(result: Attempt<Value>): Value | undefined {
  return "value" in result ? result.value : undefined;
}

/** As `attempt`, where the reason for a refusal does not matter. */
export function unlessRefused<Value>(render: () => Value): Value | undefined {
  return valueOf(attempt(render));
}

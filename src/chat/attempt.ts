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

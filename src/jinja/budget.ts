import { pastLimit } from "./errors.ts";
import { ALLOWANCE, TEMPLATE_LIMITS } from "./limits.ts";

/**
 * A step is about the time of one simple operation, or 16 bytes that might be kept. So one count bounds both the time
 * and the memory of a render.
 */
export const COST = {
  character: 1 / 8,
  /** An item put in a list, or a character that our own code looks at. */
  item: 2,
  /** Giving a name its first value in a scope. */
  lookUp: 2,
  /** A small object, such as a list or a joined string. */
  object: 4,
  /** Several objects, such as a dict, a generator or a piece of traced text. */
  structure: 16,
} as const;

// Renders are synchronous, so the one in progress can own this instead of passing it to every function.
const budget = { steps: Infinity, allowance: 0, depth: 0 };

export function withBudget<Result>(steps: number, work: () => Result): Result {
  const { steps: outerSteps, allowance, depth } = budget;
  budget.steps = steps;
  budget.allowance = 0;
  budget.depth = 0;
  try {
    return work();
  } finally {
    budget.steps = outerSteps;
    budget.allowance = allowance;
    budget.depth = depth;
  }
}

export function spend(steps: number): void {
  if ((budget.steps -= steps) < 0) pastLimit("steps");
}

/** Real templates go through the whole conversation once for each message, so a long one buys time, but no memory. */
export function allowForItems(count: number): void {
  budget.allowance = Math.min(ALLOWANCE.most, budget.allowance + count * ALLOWANCE.perItem);
}

/** As `spend`, for steps that keep no memory. */
export function spendTime(steps: number): void {
  if (budget.allowance >= steps) budget.allowance -= steps;
  else spend(steps);
}

/** Call before building a string of this length. */
export function reserveText(length: number): void {
  if (length > TEMPLATE_LIMITS.output) pastLimit("output");
  spend(length * COST.character);
}

/** Call before building a list of this length. */
export function reserveItems(length: number): void {
  if (length > TEMPLATE_LIMITS.items) pastLimit("items");
  spend(COST.object + length * COST.item);
}

/** Call on going into a nested value, and `ascend` on coming out. A failure ends the render, so it needs neither. */
export function descend(): void {
  spend(COST.object);
  if (++budget.depth > TEMPLATE_LIMITS.valueDepth) pastLimit("valueDepth");
}

export function ascend<Result>(result: Result): Result {
  budget.depth--;
  return result;
}

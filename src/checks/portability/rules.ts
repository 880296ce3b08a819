import type { Rule } from "../rule.ts";
import { filterArguments } from "./rules/filter-arguments.ts";
import { filterOperand } from "./rules/filter-operand.ts";
import { loopBehaviour } from "./rules/loop-behaviour.ts";
import { macroCall } from "./rules/macro-call.ts";
import { methodArguments } from "./rules/method-arguments.ts";
import { missingFilter } from "./rules/missing-filter.ts";
import { missingFunction } from "./rules/missing-function.ts";
import { missingMethod } from "./rules/missing-method.ts";
import { missingTest } from "./rules/missing-test.ts";
import { operator } from "./rules/operator.ts";
import { printedValue } from "./rules/printed-value.ts";
import { selection } from "./rules/selection.ts";
import { spelling } from "./rules/spelling.ts";
import { subscript } from "./rules/subscript.ts";
import { syntax } from "./rules/syntax.ts";
import { typeTest } from "./rules/type-test.ts";
import type { PortabilitySearch } from "./rule.ts";

export const PORTABILITY_RULES: readonly (Rule & PortabilitySearch)[] = [
  syntax,
  spelling,
  missingFilter,
  missingTest,
  missingMethod,
  missingFunction,
  filterArguments,
  filterOperand,
  selection,
  methodArguments,
  printedValue,
  typeTest,
  operator,
  subscript,
  loopBehaviour,
  macroCall,
];

import type { Rule } from "../rule.ts";
import { filterArguments } from "./filter-arguments.ts";
import { filterOperand } from "./filter-operand.ts";
import { loopBehaviour } from "./loop-behaviour.ts";
import { macroCall } from "./macro-call.ts";
import { methodArguments } from "./method-arguments.ts";
import { missingFilter } from "./missing-filter.ts";
import { missingFunction } from "./missing-function.ts";
import { missingMethod } from "./missing-method.ts";
import { missingTest } from "./missing-test.ts";
import { operator } from "./operator.ts";
import { printedValue } from "./printed-value.ts";
import { selection } from "./selection.ts";
import { spelling } from "./spelling.ts";
import { subscript } from "./subscript.ts";
import { syntax } from "./syntax.ts";
import { typeTest } from "./type-test.ts";

export const RULES: readonly Rule[] = [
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

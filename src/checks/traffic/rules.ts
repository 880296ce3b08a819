import { unreadableRow } from "./rules/unreadable.ts";
import { emptyConversation } from "./rules/empty-conversation.ts";
import { unknownRole } from "./rules/unknown-role.ts";
import { resultWithoutCall } from "./rules/result-without-call.ts";
import { malformedCall } from "./rules/malformed-call.ts";
import { controlToken } from "./rules/control-token.ts";
import { tooLong } from "./rules/too-long.ts";
import { nothingToTrain } from "./rules/nothing-to-train.ts";
import { replyCut } from "./rules/reply-cut.ts";

/** The rules that only an audit applies. Those with no search of their own need the row's ids, or its trace. */
export const TRAFFIC_RULES = [
  unreadableRow,
  emptyConversation,
  unknownRole,
  resultWithoutCall,
  malformedCall,
  controlToken,
  tooLong,
  nothingToTrain,
  replyCut,
];

import type { Repair } from "./repair.ts";
import { doubledBos } from "./repairs/doubled-bos.ts";
import { leakedIndentation } from "./repairs/leaked-indentation.ts";
import { missingPrompt } from "./repairs/missing-prompt.ts";
import { absentTools } from "./repairs/absent-tools.ts";
import { plainText } from "./repairs/plain-text.ts";
import { argumentSpelling } from "./repairs/argument-spelling.ts";
import { nullContent } from "./repairs/null-content.ts";
import { emptyCalls } from "./repairs/empty-calls.ts";
import { consecutiveUsers } from "./repairs/consecutive-users.ts";
import { refusedSystem } from "./repairs/refused-system.ts";
import { severalSystems } from "./repairs/several-systems.ts";
import { laterSystem } from "./repairs/later-system.ts";
import { developerRole } from "./repairs/developer-role.ts";
import { textParts } from "./repairs/text-parts.ts";
import { textBesideCall } from "./repairs/text-beside-call.ts";
import { parallelCalls } from "./repairs/parallel-calls.ts";
import { resultLabels } from "./repairs/result-labels.ts";
import { namedResultOrder, resultOrder } from "./repairs/result-order.ts";
import { resultEncoding } from "./repairs/result-encoding.ts";
import { needlessRefusal } from "./repairs/needless-refusal.ts";
import { missingUser } from "./repairs/missing-user.ts";
import { portableCode } from "./repairs/portable-code.ts";
import { stableHistory } from "./repairs/stable-history.ts";
import { promptedHistory } from "./repairs/prompted-history.ts";
import { generationBlocks } from "./repairs/generation-blocks.ts";
import { closedTurn } from "./repairs/closed-turn.ts";
import { byteOrderMark } from "./repairs/byte-order-mark.ts";
import type { FileRepair } from "./files/file-repair.ts";
import { genericClass } from "./files/generic-class.ts";
import { tekkenPattern } from "./files/tekken-pattern.ts";
import { wholeMarkers } from "./files/whole-markers.ts";
import { namedIds } from "./files/named-ids.ts";
import { savedDropout } from "./files/saved-dropout.ts";
import { savedLength } from "./files/saved-length.ts";
import { addedEos } from "./files/added-eos.ts";
import { loadableConfig } from "./files/loadable-config.ts";
import { unlistedStop } from "./files/unlisted-stop.ts";
import { schemaSpelling } from "./repairs/schema-spelling.ts";
import { schemaCrash } from "./repairs/schema-crash.ts";
import { effortLevels } from "./repairs/effort-levels.ts";
import { objectResults } from "./repairs/object-results.ts";
import { partTest } from "./repairs/part-test.ts";
import { userMedia } from "./repairs/user-media.ts";
import { listChanges } from "./repairs/list-changes.ts";
import { lazyList } from "./repairs/lazy-list.ts";

/** In the order in which they are tried. Removing a refusal comes after the repairs that leave it in force. */
export const REPAIRS: readonly Repair[] = [
  byteOrderMark,
  doubledBos,
  leakedIndentation,
  missingPrompt,
  absentTools,
  plainText,
  listChanges,
  lazyList,
  argumentSpelling,
  schemaSpelling,
  schemaCrash,
  effortLevels,
  partTest,
  nullContent,
  emptyCalls,
  textParts,
  consecutiveUsers,
  refusedSystem,
  severalSystems,
  laterSystem,
  developerRole,
  textBesideCall,
  parallelCalls,
  resultLabels,
  resultOrder,
  namedResultOrder,
  objectResults,
  resultEncoding,
  needlessRefusal,
  missingUser,
  userMedia,
  portableCode,
  stableHistory,
  promptedHistory,
  generationBlocks,
  closedTurn,
];

export const FILE_REPAIRS: readonly FileRepair[] = [
  genericClass,
  tekkenPattern,
  wholeMarkers,
  savedLength,
  savedDropout,
  addedEos,
  loadableConfig,
  namedIds,
  unlistedStop,
];

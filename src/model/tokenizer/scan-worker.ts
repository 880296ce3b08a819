// The other side of scan-thread.ts.
import { answerEach } from "../thread.ts";
import { scanTables } from "./table-scan.ts";
import { MessageChannel } from "node:worker_threads";

/** What is sent here is freed at once. This thread may never collect its garbage. */
const { port1: nowhere } = new MessageChannel();
nowhere.close();

answerEach(async (tables: ArrayBuffer) => {
  const scan = scanTables(Buffer.from(tables));
  nowhere.postMessage(null, [tables]);
  if (!scan) return [{ scan }];
  const { entries, slots, entryOfId, merges } = scan;
  const arrays = [entries.fields, entries.prefixes, slots, entryOfId, merges.fields, merges.lastMaking, merges.earlier];
  return [{ scan }, arrays.map(({ buffer }) => buffer)];
});

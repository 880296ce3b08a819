// The other side of scan-thread.ts.
import { answerEach } from "../thread.ts";
import { scanTables } from "./table-scan.ts";

answerEach(async (tables: ArrayBuffer) => {
  const scan = scanTables(Buffer.from(tables));
  const arrays = scan
    ? [
        scan.entries.fields,
        scan.entries.prefixes,
        scan.slots,
        scan.entryOfId,
        scan.merges.fields,
        scan.merges.lastMaking,
        scan.merges.earlier,
      ]
    : [];
  // The tables go back too, since this thread may never collect its garbage.
  return [{ scan, tables }, [tables, ...arrays.map(({ buffer }) => buffer)]];
});

import { Thread } from "../thread.ts";
import { scanTables, type TableScan } from "./table-scan.ts";
import { availableParallelism } from "node:os";

/** Smaller tables are scanned sooner than a thread starts. */
const THREAD_BYTES = 2_000_000;

/** One is enough to keep ahead of the audits. */
const thread = new Thread<ArrayBuffer, { readonly scan: TableScan | undefined }>("model/tokenizer/scan-worker");

/** Scans a large vocabulary on a second thread, while this one audits templates. */
export async function scanned(tables: Buffer): Promise<TableScan | undefined> {
  if (tables.length < THREAD_BYTES || availableParallelism() < 2) return scanTables(tables);
  const { buffer } = new Uint8Array(tables);
  return (await thread.ask(buffer, [buffer])).scan;
}

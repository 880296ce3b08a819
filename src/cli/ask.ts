import type { Acceptance } from "../gate/review/review.ts";
import type { ReviewItem, ReviewSheet } from "../gate/review/sheet.ts";
import { changeLines, itemLines, reviewStyle, unchangedLines } from "../report/text/review.ts";
import { page, type Style, type TextOptions } from "../report/text/style.ts";
import { oneLine } from "../report/wording.ts";
import { print } from "./terminal.ts";
import { createInterface } from "node:readline";

/** Gives undefined once the person has left, with Ctrl-C or Ctrl-D. */
type Ask = (question: string) => Promise<string | undefined>;

/** Walks a person through a review. What was accepted before they quit is kept. */
export async function askAbout(
  sheet: ReviewSheet,
  givenReason: string | undefined,
  options: TextOptions,
): Promise<Acceptance[]> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const lines = terminal[Symbol.asyncIterator]();
  let open = true;
  terminal.on("close", () => (open = false));
  const ask: Ask = async (question) => {
    if (open) {
      terminal.setPrompt(question);
      terminal.prompt();
    }
    return ((await lines.next()).value as string | undefined)?.trim();
  };
  try {
    return await walk(sheet, ask, givenReason, reviewStyle(options));
  } finally {
    terminal.close();
  }
}

async function walk(
  sheet: ReviewSheet,
  ask: Ask,
  givenReason: string | undefined,
  style: Style,
): Promise<Acceptance[]> {
  const unchanged = sheet.findings.filter(({ earlierReason }) => earlierReason !== undefined);
  const queue: ReviewItem[] = sheet.findings.filter((item) => !unchanged.includes(item));
  const accepted: Acceptance[] = [];
  await print(page([...changeLines(sheet, style), ...unchangedLines(unchanged, style)]));
  if (unchanged.length > 0) {
    const answer = await choose(ask, "Accept these again, with their reasons?");
    if (answer === "quit") return [];
    if (answer === "no") queue.push(...unchanged);
    else accepted.push(...unchanged.map(({ id, earlierReason = "" }) => ({ id, reason: earlierReason })));
  }

  let reason = givenReason;
  for (const [index, item] of queue.entries()) {
    await print(page(["", style.dim(`${index + 1} of ${queue.length}`), ...itemLines(item, style)]));
    const answer = await choose(ask, "Accept it?");
    if (answer === "no") continue;
    reason = answer === "quit" ? undefined : await askReason(ask, reason);
    if (reason === undefined) break;
    accepted.push({ id: item.id, reason });
  }
  return accepted;
}

async function choose(ask: Ask, question: string): Promise<"yes" | "no" | "quit"> {
  const answer = (await ask(`${question} [y]es, [N]o, [q]uit: `))?.toLowerCase() ?? "quit";
  return (["no", "yes", "quit"] as const).find((word) => word.startsWith(answer)) ?? choose(ask, question);
}

async function askReason(ask: Ask, last: string | undefined): Promise<string | undefined> {
  const answer = await ask(last ? `Reason [${oneLine(last)}]: ` : "Reason: ");
  return answer === "" ? last || askReason(ask, last) : answer;
}

import { createInterface } from "node:readline";
import { messageOf } from "../../chat/errors.ts";

export interface Session<Case> {
  readonly version: string;
  answer(this: void, line: Case): unknown;
}

/** The child's side of the protocol in host.ts. */
export async function serve<Open, Case extends object>(
  open: (settings: Open) => Session<Case> | Promise<Session<Case>>,
): Promise<void> {
  // What the engine prints must not be taken for an answer.
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);

  let session: Session<Case> | undefined;
  async function answer(line: { open: Open } | Case): Promise<unknown> {
    if (!("open" in line)) return session?.answer(line);
    session = await open(line.open);
    return { version: session.version };
  }

  for await (const line of createInterface({ input: process.stdin })) {
    const reply = await answer(JSON.parse(line) as Case).catch((error: unknown) => ({ error: messageOf(error) }));
    // An answer that is still queued when a later case hangs would take the blame for it.
    await new Promise((resolve) => write(`${JSON.stringify(reply) ?? "null"}\n`, resolve));
  }
  process.exit();
}

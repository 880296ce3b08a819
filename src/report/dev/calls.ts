import type { Calls } from "../../gate/dev/protocol.ts";

/** Throws with the server's own words. The page's address holds the token, and so does a relative one. */
export async function call<Name extends keyof Calls>(name: Name, question: Calls[Name][0]): Promise<Calls[Name][1]> {
  const response = await fetch(name, { method: "POST", body: JSON.stringify(question) }).catch(() => {
    throw new Error("chatgate dev is no longer running. Copy your edits before you close this page.");
  });
  const body = await response.text();
  if (!response.ok) throw new Error(body);
  return JSON.parse(body) as Calls[Name][1];
}

/** Runs one `task` at a time. However often it is asked for meanwhile, it runs once more. */
export function coalesced(task: () => Promise<void>, failed: (error: unknown) => void): () => void {
  let [isRunning, isWanted] = [false, false];
  const run = async (): Promise<void> => {
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await task().catch(failed);
    }
    isRunning = false;
  };
  return () => {
    isWanted = true;
    if (!isRunning) void run();
  };
}

import { fork } from "node:child_process";
import { createRequire } from "node:module";
import { ChatgateError } from "../../chat/errors.ts";
import { Backend, type Answer, type Question, type TokenizerSource } from "./backend.ts";

/** Somewhere that a vocabulary is loaded. */
export interface Host {
  ask(question: Question): Promise<Answer>;
  stop(): void;
}

export interface Asked {
  readonly id: number;
  readonly question: Question;
}

export type Reply = { readonly id: number } & ({ readonly answer: Answer } | { readonly error: string });

export function thisProcess(source: TokenizerSource): Host {
  const backend = new Backend(source);
  return { ask: (question) => backend.answer(question), stop: () => undefined };
}

/** Loads beside other work, and gives all its memory back at once when it stops, which a thread would not. */
export function ownProcess(source: TokenizerSource): Host {
  const script = createRequire(import.meta.url).resolve("#dist/model/tokenizer/worker.js");
  const child = fork(script, [JSON.stringify(source)], { execArgv: [], stdio: ["ignore", "ignore", "ignore", "ipc"] });
  const waiting = new Map<number, (reply: Reply) => void>();
  let asked = 0;
  let ended: string | undefined;

  const settle = (reply: Reply): void => {
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
    // An idle tokenizer must not keep the program running.
    if (waiting.size === 0) for (const handle of [child, child.channel]) handle?.unref();
  };
  const end = (cause: string): void => {
    ended ??= `the process that tokenizes for ${source.path} stopped (${cause}). It may have run out of memory.`;
    for (const id of waiting.keys()) settle({ id, error: ended });
  };
  child.on("message", (reply) => settle(reply as Reply));
  child.on("error", (error) => end(error.message));
  child.on("exit", (code, signal) => end(signal ?? `exit code ${code}`));

  return {
    ask: (question) =>
      new Promise((resolve, reject) => {
        if (ended !== undefined) throw new ChatgateError(ended);
        const id = asked++;
        waiting.set(id, (reply) => ("error" in reply ? reject(new ChatgateError(reply.error)) : resolve(reply.answer)));
        for (const handle of [child, child.channel]) handle?.ref();
        child.send({ id, question } satisfies Asked);
      }),
    stop: () => void child.kill(),
  };
}

// A thread only computes. What it read would be missing from the inputs by which a report is reused.
import { createRequire } from "node:module";
import { parentPort, Worker } from "node:worker_threads";

type Reply<Answer> = { readonly answer: Answer } | { readonly error: unknown };

/** One of our own scripts on another thread. It starts at its first use, and holds no process open while idle. */
export class Thread<Question, Answer> {
  readonly #script: string;
  readonly #waiting: ((reply: Reply<Answer>) => void)[] = [];
  #worker: Worker | undefined;

  /** `script` is its path in src/, with no extension. */
  constructor(script: string) {
    this.#script = script;
  }

  get pending(): number {
    return this.#waiting.length;
  }

  /** The `moved` buffers are handed over, not copied. */
  async ask(question: Question, moved: readonly ArrayBuffer[] = []): Promise<Answer> {
    this.#worker ??= this.#started();
    this.#worker.ref();
    this.#worker.postMessage(question, moved);
    const reply = await new Promise<Reply<Answer>>((resolve) => this.#waiting.push(resolve));
    if ("error" in reply) throw reply.error;
    return reply.answer;
  }

  async close(): Promise<void> {
    await this.#worker?.terminate();
  }

  #started(): Worker {
    const worker = new Worker(createRequire(import.meta.url).resolve(`#dist/${this.#script}.js`), { execArgv: [] });
    return worker
      .on("message", (reply: Reply<Answer>) => {
        this.#waiting.shift()?.(reply);
        if (this.pending === 0) worker.unref();
      })
      .on("error", (error) => {
        this.#worker = undefined;
        for (const settle of this.#waiting.splice(0)) settle({ error });
      });
  }
}

/** The script's side: answers in the order asked. With `overlap`, a question starts while the one before it waits. */
export function answerEach<Question>(
  answerTo: (question: Question) => Promise<readonly [answer: unknown, moved?: readonly ArrayBuffer[]]>,
  { overlap = false } = {},
): void {
  let [beforeLast, last] = [Promise.resolve(), Promise.resolve()];
  parentPort?.on("message", (question: Question) => {
    const answered = (overlap ? beforeLast : last).then(() => answerTo(question));
    beforeLast = last;
    last = Promise.allSettled([last, answered])
      .then(async () => {
        const [answer, moved] = await answered;
        parentPort?.postMessage({ answer }, moved);
      })
      .catch((error: unknown) => parentPort?.postMessage({ error }));
  });
}

// Watches a run at Node's own functions, so that an input that the gate gains later is seen without a word here.
// Whatever is not known to be a plain read makes the run unrepeatable.
import childProcess from "node:child_process";
import fs from "node:fs";
import Module from "node:module";
import { Socket } from "node:net";
import { sep } from "node:path";
import { nodeHostScript } from "../../engines/host.ts";
import { cacheFolder, uncacheableCount } from "../../model/cache.ts";
import { digestOfError, digestOfResult, FILE_READS, type Question } from "./reads.ts";

export interface Watcher {
  /** `result` is undefined for a read that failed. */
  read(question: Question, answer: string, result?: unknown): void;
  /** The run did something whose outcome no later run can foresee. */
  unrepeatable(): void;
}

type Method = (this: unknown, ...args: unknown[]) => unknown;
type Wrapper = (name: string, args: unknown[], proceed: () => unknown) => unknown;

/** Only for a process that does nothing else meanwhile, since every read in it is seen. */
export async function watched<Result>(run: () => Promise<Result>, watcher: Watcher): Promise<Result> {
  const [cache, failures, { env }] = [cacheFolder() + sep, uncacheableCount(), process];
  // Its answers follow from what it is sent, and `cached` counts its failures.
  const ownEngine = nodeHostScript("huggingface-jinja");
  const restorers: (() => void)[] = [];
  /** Within a call that was judged as a whole, such as `readFileSync`, which calls `openSync`. */
  let inside = false;

  function wrap(owner: object, names: readonly string[], wrapper: Wrapper): void {
    const methods = owner as Record<string, Method>;
    for (const name of names) {
      const real = methods[name] as Method;
      restorers.push(() => (methods[name] = real));
      methods[name] = new Proxy(real, {
        apply(_, self, args: unknown[]) {
          if (inside) return real.apply(self, args);
          inside = true;
          try {
            return wrapper(name, args, () => real.apply(self, args));
          } finally {
            inside = false;
          }
        },
      });
    }
  }

  const onFile: Wrapper = (name, [path, options], proceed) => {
    // Any descriptor but standard input comes from `open`, which is judged by its path.
    if (typeof path === "number" ? path !== 0 : typeof path === "string" && path.startsWith(cache)) return proceed();
    const call = FILE_READS.find((each) => name === `${each}Sync` || name === each);
    if (call && typeof path === "string" && (call !== "readFile" || !isSpecial(path)))
      return noted({ call, path, options }, proceed, watcher);
    watcher.unrepeatable();
    return proceed();
  };
  const onOutside: Wrapper = (_, [, args], proceed) => {
    if (!Array.isArray(args) || args.at(-1) !== ownEngine) watcher.unrepeatable();
    return proceed();
  };

  wrap(fs.promises, functionsOf(fs.promises), onFile);
  // A callback's answer would not be seen.
  wrap(fs, functionsOf(fs), (name, args, proceed) => onFile(name.endsWith("Sync") ? name : "", args, proceed));
  wrap(childProcess, functionsOf(childProcess), onOutside);
  wrap(Socket.prototype, ["connect"], onOutside);
  wrap(globalThis, ["fetch"], onOutside);
  // Code is part of every key already.
  wrap(Module.prototype, ["require"], (_name, _args, proceed) => proceed());
  const variable = (name: string): string | undefined => {
    if (!inside) watcher.read({ call: "env", name }, digestOfResult(env[name]), env[name]);
    return env[name];
  };
  process.env = new Proxy(env, {
    get: (_, name) => variable(String(name)),
    has: (_, name) => variable(String(name)) !== undefined,
    set: (_, name, value) => Reflect.set(env, name, value),
  });
  try {
    return await run();
  } finally {
    process.env = env;
    for (const restore of restorers) restore();
    if (uncacheableCount() > failures) watcher.unrepeatable();
  }
}

function functionsOf(module: object): string[] {
  const isFunction = (name: string): boolean => typeof (module as Record<string, unknown>)[name] === "function";
  return Object.keys(module).filter((name) => /^[a-z]/.test(name) && isFunction(name));
}

/** A pipe or a device, which would not say the same twice. */
function isSpecial(path: string): boolean {
  return fs.existsSync(path) && !fs.statSync(path).isFile();
}

function noted(question: Question, proceed: () => unknown, watcher: Watcher): unknown {
  const succeed = (result: unknown): unknown => {
    watcher.read(question, digestOfResult(result), result);
    return result;
  };
  const fail = (error: unknown): never => {
    watcher.read(question, digestOfError(error));
    throw error;
  };
  try {
    const result = proceed();
    return result instanceof Promise ? result.then(succeed, fail) : succeed(result);
  } catch (error) {
    return fail(error);
  }
}

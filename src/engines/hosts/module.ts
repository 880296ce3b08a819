// Runs the user's own module, whose path is the argument.
import { pathToFileURL } from "node:url";
import { serve } from "./serve.ts";

interface UserModule {
  readonly default?: unknown;
  readonly version?: unknown;
}

type Encode = (request: unknown, context: { body: string; now: Date; model: string }) => unknown;

/** Tokenizers give typed arrays, some of them of bigints. */
function plainIds(ids: unknown): unknown {
  if (!Array.isArray(ids) && !ArrayBuffer.isView(ids)) return ids;
  return Array.from(ids as ArrayLike<unknown>, (id) => (typeof id === "bigint" ? Number(id) : id));
}

await serve(async ({ model }: { model: string }) => {
  const exported = (await import(pathToFileURL(process.argv[2] ?? "").href)) as UserModule;
  if (typeof exported.default !== "function") throw new Error("its default export is not a function");
  const encode = exported.default as Encode;
  return {
    version: typeof exported.version === "string" ? exported.version : "unknown",
    async answer({ body, now }: { body: string; now: string }) {
      const answer = await encode(JSON.parse(body), { body, now: new Date(now), model });
      const hasIds = typeof answer === "object" && answer !== null && "ids" in answer;
      return hasIds ? { ...answer, ids: plainIds(answer.ids) } : plainIds(answer);
    },
  };
});

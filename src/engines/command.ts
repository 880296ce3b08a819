import { ChatgateError } from "../chat/errors.ts";
import { stringifyJson } from "../chat/json.ts";
import { quote } from "../jinja/visible.ts";
import type { Adapter } from "./adapter.ts";
import { resultOf } from "./answer.ts";
import type { EngineResult } from "./engine.ts";
import { localTime } from "./host.ts";
import { ENGINE_LIMITS } from "./limits.ts";
import { LineProcess } from "./line-process.ts";
import { READS_JSON_AS_JAVASCRIPT } from "./rewrites.ts";
import type { CommandSettings } from "./settings.ts";

/**
 * The command gets every request and then the end of its input, so it need not flush. For the same reason we cannot
 * tell which case it failed on, and anything but one answer to each is an error of the whole run.
 */
export const runCommand: Adapter<CommandSettings> = async ({ settings, model, cases }) => {
  const { name, command, directory, timeoutSeconds = ENGINE_LIMITS.serverSeconds } = settings;
  const failure = (problem: string): ChatgateError =>
    new ChatgateError(
      `${name} (${quote(command.join(" "))}) ${problem}. It must write one line of JSON for each request, and exit 0`,
    );
  const child = new LineProcess({ command, cwd: directory, env: { ...process.env, CHATGATE_MODEL: model.files.path } });
  try {
    child.send(cases.map((item) => stringifyJson({ ...item.request, id: item.name, now: localTime(item.now) })));
    child.endInput();
    const results: EngineResult[] = [];
    while (results.length < cases.length) {
      const result = resultOf(await child.next(timeoutSeconds));
      if (result.status === "crashed") throw failure(`${result.message}, after ${results.length} answers`);
      results.push(result);
    }
    const end = await child.next(timeoutSeconds);
    if ("text" in end) throw failure(`wrote more lines than its ${cases.length} requests`);
    // A command may well exit 1 because it refused a request, as `chatgate render` does.
    if (!child.succeeded && results.every(({ status }) => status !== "refused")) throw failure(end.failure);
    return { version: "unknown", results, rewrites: [READS_JSON_AS_JAVASCRIPT] };
  } finally {
    child.stop();
  }
};

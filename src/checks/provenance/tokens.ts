import { quote } from "../../jinja/visible.ts";
import type { Finding } from "../finding.ts";
import { provenanceFinding } from "./check.ts";
import { lockTokensDiffer } from "./rules/lock-tokens-differ.ts";
import { stopTokensChanged } from "./rules/stop-tokens-changed.ts";
import type { ModelFiles } from "../../model/model.ts";

type Stops = readonly (string | number)[];

interface Tokens {
  readonly specialTokens: Readonly<Record<string, string>>;
  readonly stopTokens: (string | number)[];
}

/** What a lock says of a model's tokens. */
export function tokensOf({ specialTokens, stopLists }: ModelFiles): Tokens {
  return { specialTokens, stopTokens: stopLists.flatMap(({ effective, tokens }) => (effective ? tokens : [])) };
}

/** The same text for the same stops in any order. */
function listed(stops: Stops | undefined): string {
  const spelled = stops?.map((token) => (typeof token === "string" ? quote(token, token.length) : String(token)));
  return spelled ? `[${[...new Set(spelled)].toSorted().join(", ")}]` : "unset";
}

export function checkConfiguredStops(
  recorded: Stops | undefined,
  current: Stops | undefined,
  config: string,
): Finding[] {
  const [was, is] = [listed(recorded), listed(current)];
  const message = `\`stop_tokens:\` is ${is}, and the lock has it as ${was}`;
  return was === is ? [] : [provenanceFinding(stopTokensChanged, "stop_tokens", message, config)];
}

/** For a model whose files are the pinned ones. */
export function checkLockedTokens(locked: Tokens, current: Tokens, lockFile: string): Finding[] {
  const names = Object.keys({ ...locked.specialTokens, ...current.specialTokens });
  const shown = ({ specialTokens, stopTokens }: Tokens): [string, string][] => [
    ...names.map((name): [string, string] => {
      const token = specialTokens[name];
      return [name, token === undefined ? "unset" : quote(token, token.length)];
    }),
    ["stopTokens", listed(stopTokens)],
  ];
  const inFiles = new Map(shown(current));
  return shown(locked).flatMap(([name, stated]) => {
    const message = `the lock has ${name} as ${stated}, but the pinned files give ${inFiles.get(name)}`;
    return stated === inFiles.get(name) ? [] : [provenanceFinding(lockTokensDiffer, name, message, lockFile)];
  });
}

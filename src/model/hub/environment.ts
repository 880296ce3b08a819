// The variables that Python's huggingface_hub honours.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { cacheHome } from "../cache.ts";
import { textOf } from "../read.ts";

const DEFAULT_TIMEOUT_SECONDS = 30;

function variable(...names: string[]): string | undefined {
  return names.map((name) => process.env[name]?.trim()).find(Boolean);
}

function pathVariable(...names: string[]): string | undefined {
  const path = variable(...names);
  return path && resolve(path.replace(/^~(?=$|[/\\])/, homedir));
}

function home(): string {
  return pathVariable("HF_HOME") ?? join(cacheHome(), "huggingface");
}

export function hubCache(): string {
  return pathVariable("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE") ?? join(home(), "hub");
}

export function hubEndpoint(): string {
  return (variable("HF_ENDPOINT") ?? "https://huggingface.co").replace(/\/+$/, "");
}

export function hubHost(): string {
  return URL.parse(hubEndpoint())?.host ?? "HF_ENDPOINT";
}

export function hubToken(): string | undefined {
  const file = pathVariable("HF_TOKEN_PATH") ?? join(home(), "token");
  return (
    variable("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN") ?? (existsSync(file) ? textOf(file).trim() || undefined : undefined)
  );
}

/** The name of the variable that forbids the network, if one does. */
export function offlineSwitch(): string | undefined {
  return ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"].find((name) => /^(1|on|yes|true)$/i.test(variable(name) ?? ""));
}

/** How long the Hub may stay silent. */
export function timeoutSeconds(): number {
  return Number(variable("HF_HUB_DOWNLOAD_TIMEOUT")) || DEFAULT_TIMEOUT_SECONDS;
}

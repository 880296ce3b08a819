// Options that several commands share.
import { SERVER_CHOICES } from "../servers/names.ts";
import { TRANSFORMERS_VERSIONS } from "../chat/transformers.ts";
import { InvalidArgumentError, Option } from "commander";

export const SOURCE_HELP =
  "a model folder, a .jinja file, a tokenizer_config.json, a .gguf file or hf:owner/name[@rev]";

export const configOption = (): Option =>
  new Option("--config <file>", "the config; by default the nearest chatgate.yaml at or above this folder");

export const serverOption = (): Option =>
  new Option("--as <server>", "what turns a request into a prompt; behind a server, a request is an HTTP body").choices(
    SERVER_CHOICES,
  );

export const transformersOption = (): Option =>
  new Option(
    "--transformers <version>",
    `the release of transformers to reproduce: ${TRANSFORMERS_VERSIONS.join(" (the default) or ")}`,
  );

export const pathOption = (): Option =>
  new Option("--path <key>", "where the conversation lies in a row of no known shape, such as payload.history");

export const verboseOption = (): Option => new Option("--verbose", "show every finding in full");

export const noCacheOption = (): Option => new Option("--no-cache", "neither read nor write the cache");

export const formatOption = (formats: readonly string[]): Option =>
  new Option("--format <format>", "what to print").choices(formats).default(formats[0]);

export const outputOption = (formats: readonly string[]): Option =>
  new Option("--output <format=file>", "also write this format to a file; may be repeated").argParser(
    (text, earlier: string[][] | undefined) => {
      const [, format = "", file = ""] = /^(\w+)=(.+)$/s.exec(text) ?? [];
      if (formats.includes(format)) return [...(earlier ?? []), [format, file]];
      throw new InvalidArgumentError(`Write FORMAT=FILE, such as json=out.json, with one of ${formats.join(", ")}.`);
    },
  );

export function examples(...commands: string[]): string {
  return `\nExample${commands.length > 1 ? "s" : ""}:\n${commands.map((line) => `  chatgate ${line}`).join("\n")}`;
}

export function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Write a whole number above 0.");
}

export function parseShard(text: string): { index: number; count: number } {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (index === undefined) throw new InvalidArgumentError("Write it as I/N, such as 1/4.");
  return { index: Number(index), count: Number(count) };
}

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

/** With no zone it is local time, even for a bare date, which `Date` would read as UTC. */
export function parseTime(text: string): Date {
  const [, day = "", time = "00:00", zone = ""] = TIME.exec(text.trim()) ?? [];
  const date = new Date(`${day}T${time}${zone}`);
  if (!Number.isNaN(date.getTime()) && new Date(day).toISOString().startsWith(day)) return date;
  throw new InvalidArgumentError("Write a real date as 2026-03-05 or 2026-03-05T14:07:09.");
}

/** Its values are checked by the use case, which suggests the nearest. */
export const purposeOption = (): Option =>
  new Option(
    "--for <purpose>",
    "which conversations must work: chat (always), agent or training; may be repeated",
  ).argParser((text, earlier: string[] | undefined) => [
    ...(earlier ?? []),
    ...text.split(",").map((each) => each.trim()),
  ]);

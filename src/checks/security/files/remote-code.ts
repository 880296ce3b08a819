import { quote } from "../../../jinja/visible.ts";
import { CUSTOM_GENERATE, isConfig } from "../../../model/pinned-files.ts";
import { namedCode, type NamedCode } from "../../../model/references.ts";
import { defineRule } from "../../rule.ts";
import type { FileFault, FileSearch } from "./rule.ts";

const GENERATE = `${CUSTOM_GENERATE}/generate.py`;

export const remoteCode = defineRule<FileSearch>({
  check: "security",
  id: "remote-code",
  severity: "medium",
  since: 2,
  finds: "The model brings Python code that a loader runs when it is given `trust_remote_code`.",
  why: "That code can do anything to prompts, replies and the machine, and chatgate does not read it.",
  repair: "Read the code, then accept it with `chatgate review`. An edit to it asks for a new review.",
  faulty: { files: { [`model/${GENERATE}`]: "def generate(model, **options): ...\n" } },
  sound: {},
  find({ folder }) {
    const code = folder.names.filter((name) => name.endsWith(".py"));
    const hashes = code.map((name) => [name, folder.hash(name)]);
    const shown = ({ module, repository }: NamedCode): string => {
      const name = `${module}.py`;
      if (repository !== undefined)
        return `${quote(name)} from the repository ${quote(repository)}, which no pin covers`;
      return folder.has(name) ? quote(name) : `${quote(name)}, which is not among the model's files`;
    };
    const faults = folder.names.filter(isConfig).flatMap((file): FileFault[] => {
      const named = namedCode(folder.bytes(file));
      if (named.length === 0) return [];
      const keys = [...new Set(named.map(({ key }) => quote(key)))].join(" and ");
      const message = `${keys} in ${file} has a loader run ${[...new Set(named.map(shown))].join(" and ")}`;
      return [{ file, message, accepted: [named, hashes] }];
    });
    if (!folder.has(GENERATE)) return faults;
    const message = `transformers runs ${GENERATE} in place of its own generate()`;
    const installs = folder.names.filter((name) => name.startsWith(CUSTOM_GENERATE)).map((name) => folder.hash(name));
    return [...faults, { file: GENERATE, message, accepted: [hashes, installs] }];
  },
});

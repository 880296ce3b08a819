import { SAMPLES } from "../../../conversation/samples.ts";
import { quote } from "../../../jinja/visible.ts";
import { readTokenizerFile, TOKENIZER_FILE } from "../../../model/tokenizer/tokenizer-file.ts";
import { defineRule } from "../../rule.ts";
import { fileFault, foldersIn } from "../files.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import type { OpenedFolder } from "../../../model/folders.ts";
import { addsAt } from "../../../model/folder.ts";
import { TOKENIZER_CONFIG } from "../../../model/pinned-files.ts";

const CLOSES = "so a prompt looks finished and the model starts a new text";
const PROCESSOR = `"post_processor" in ${TOKENIZER_FILE}`;

export const tokensAdded = defineRule<ContractSearch>({
  check: "contract",
  id: "tokens-added",
  severity: "medium",
  since: 2,
  finds: "A tokenizer that adds more than a BOS to every text, such as an EOS after it.",
  why: "A server that tokenizes the prompt with special tokens then sends them too, after the generation prompt.",
  repair: "Let the tokenizer add at most a BOS, and leave the other tokens to the template.",
  faulty: { files: { "model/tokenizer_config.json": { add_eos_token: true } } },
  sound: { files: { "model/tokenizer_config.json": { add_eos_token: false } } },
  async inModel(context) {
    const { kind, addsEos, path } = context.prober.renderer.model.files;
    const prompt = context.prober.render(SAMPLES.plain)?.text ?? "";
    const faults = await Promise.all(foldersIn(context).map((opened) => addedBy(opened, prompt)));
    const message = `tokenizer.ggml.add_eos_token in the GGUF puts EOS after every text, ${CLOSES}; set it to false`;
    const inHeader = kind === "gguf" && addsEos ? [{ message, key: "gguf", site: { file: path }, blocks: true }] : [];
    return [...inHeader, ...faults.flat()];
  },
});

async function addedBy(opened: OpenedFolder, prompt: string): Promise<Fault[]> {
  const { folder, tokenizer } = opened;
  const faults: Fault[] = [];
  if (folder.json(TOKENIZER_CONFIG)["add_eos_token"] === true) {
    const message = `"add_eos_token" in ${TOKENIZER_CONFIG} puts EOS after every text, ${CLOSES}; set it to false`;
    faults.push(fileFault(opened, TOKENIZER_CONFIG, message, "add_eos_token"));
  }
  if (!folder.has(TOKENIZER_FILE)) return faults;
  if (addsAt(-1, readTokenizerFile(folder).pipeline["post_processor"])) {
    const message = `${PROCESSOR} puts a token such as EOS after every text, ${CLOSES}; end its "single" with the sequence A`;
    faults.push(fileFault(opened, TOKENIZER_FILE, message, "post_processor"));
  }
  // Some models open every text with two tokens, and then their template prints both.
  const { prefixIds = [] } = (await tokenizer?.vocabulary()) ?? {};
  const prefix = prefixIds.length > 1 ? (await tokenizer?.pieces(prefixIds))?.join("") : undefined;
  if (prefix !== undefined && !prompt.startsWith(prefix)) {
    const message = `${PROCESSOR} puts ${quote(prefix)} before every text; keep only the BOS in its "single"`;
    faults.push(fileFault(opened, TOKENIZER_FILE, message));
  }
  return faults;
}

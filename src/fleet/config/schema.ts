import { CHECKS } from "../../checks/finding.ts";
import { REASONING_PARSER_NAMES, TOOL_PARSER_NAMES } from "../../servers/parsers/names.ts";
import { PORTABILITY_TARGETS } from "../../checks/portability/targets.ts";
import { modelNameProblem } from "../names.ts";
import { mapping, oneOrMore, text } from "../validate.ts";
import { SERVER_CHOICES } from "../../servers/names.ts";
import { ALL_PROFILE_KEYS } from "../../checks/profile-keys.ts";
import { PURPOSES } from "../../conversation/purposes.ts";
import { DEFAULT_TRANSFORMERS, SHORT_VERSIONS, TRANSFORMERS_VERSIONS } from "../../chat/transformers.ts";
import * as z from "zod";

export const CONFIG_VERSION = 1;

const WARNABLE_CHECKS = ["contract", "portability", "parity"] as const;

const common = {
  name: text.optional().describe("What reports and `record --engine` call it. The default is its type."),
  timeout: z.coerce.number().positive().optional().describe("Seconds to wait for one answer."),
};

const rendererType = z.enum(["huggingface-jinja", "transformers", "jinja2", "minijinja"]);

const engine = z.union([
  rendererType,
  z.discriminatedUnion("type", [
    mapping({ type: rendererType, python: text.optional().describe("This engine's own interpreter."), ...common }),
    mapping({
      type: z.enum(["llama-server", "vllm", "sglang", "ollama"]),
      url: z.url({ protocol: /^https?$/, error: "must be a URL such as http://127.0.0.1:8080" }),
      model: text.optional().describe("The name that the server knows the model by."),
      key_env: z
        .string()
        .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, not the key itself")
        .optional()
        .describe("The environment variable that holds the API key."),
      ...common,
    }),
    mapping({
      type: z.literal("module"),
      path: text.describe("A JavaScript module whose default export turns a request into ids."),
      ...common,
    }),
    mapping({
      type: z.literal("command"),
      command: z.array(text).min(1).describe("A program that speaks JSON Lines, and its arguments."),
      ...common,
    }),
  ]),
]);

const expectations = mapping({
  ...Object.fromEntries(
    Object.entries(ALL_PROFILE_KEYS).map(([key, { meaning, values }]) => [
      key,
      oneOrMore(values ? z.enum(values) : text)
        .refine((allowed) => allowed.length > 0, "must allow a value")
        .optional()
        .describe(meaning),
    ]),
  ),
  forged_tokens: z.literal("prevented").optional().describe("Message text cannot become a control token."),
});

// YAML reads `5.27` as a number.
const transformers = z.literal([...TRANSFORMERS_VERSIONS, ...SHORT_VERSIONS, ...SHORT_VERSIONS.map(Number)]).optional();
const server = z.enum(SERVER_CHOICES).optional();

const purposes = oneOrMore(z.enum(PURPOSES)).nullish();

const model = mapping({
  source: text
    .optional()
    .describe("A model folder, a .jinja file, a tokenizer_config.json, a .gguf file or hf:owner/name[@revision]."),
  template: text.optional().describe("The template file that the server is given instead of the model's own."),
  tokenizer: text.optional().describe("A folder that supplies the ids, for a source that has no tokenizer."),
  transformers: transformers.describe("The release of transformers that reads this model, if not the fleet's."),
  server: server.describe("What turns this model's requests into prompts, if not the fleet's server."),
  ids: z.literal("unchecked").optional().describe("Lets a model pass whose ids chatgate cannot compute."),
  variables: z.record(z.string(), z.unknown()).optional().describe("Template variables sent with every request."),
  expect: expectations.optional().describe("What the application needs of the model's profile."),
  stop_tokens: oneOrMore(z.union([text, z.int().nonnegative()]))
    .optional()
    .describe("The stop tokens that the server is given, as spellings or ids."),
  tool_parser: z.enum(TOOL_PARSER_NAMES).optional().describe("The server's tool-call parser."),
  reasoning_parser: z.enum(REASONING_PARSER_NAMES).optional().describe("The server's reasoning parser."),
  training: z.boolean().optional().describe("The same as `for: training`."),
  for: purposes.describe("Which conversations must work, if not the fleet's: chat (always), agent, training."),
  sessions: oneOrMore(text).optional().describe("JSON Lines files of successive requests, for prefix stability."),
  engines: oneOrMore(engine).optional().describe("Engines for this model, besides the fleet's."),
  renderer: mapping({ version: text.optional(), files: oneOrMore(text).optional() })
    .refine(({ version, files }) => version ?? files, "needs a version or files to pin")
    .optional()
    .describe("Pins the code that builds prompts for a model with no Jinja template."),
  runtime: mapping({ name: text, version: text.optional() }).optional().describe("For the release manifest."),
  generation: z.record(z.string(), z.unknown()).optional().describe("Generation parameters, for the manifest."),
}).refine(({ source, renderer }) => source ?? renderer, 'needs a "source"');

const warnable = z.enum(WARNABLE_CHECKS, {
  error: ({ input }) =>
    CHECKS.some((check) => check === input)
      ? `${String(input)} findings always block; only ${WARNABLE_CHECKS.join(", ")} can be warnings`
      : undefined,
});

const modelName = z.string().check((context) => {
  const message = modelNameProblem(context.value);
  if (message !== undefined) context.issues.push({ code: "custom", message, input: context.value });
});

export const configSchema = mapping({
  version: z.literal(CONFIG_VERSION).optional().describe("The format of this file."),
  transformers: transformers.describe(
    `The release of transformers to reproduce. The default is ${DEFAULT_TRANSFORMERS}.`,
  ),
  server: server.describe("What turns requests into prompts. The default is transformers."),
  engines: oneOrMore(engine).nullish().describe("Other engines that every model is compared with."),
  portability: oneOrMore(z.enum(PORTABILITY_TARGETS))
    .nullish()
    .describe("The engines to lint templates for. The default is those among `engines`."),
  warn: oneOrMore(warnable).nullish().describe("Checks whose findings do not block."),
  for: purposes.describe("Which conversations must work: chat (always), agent, training."),
  python: text.optional().describe("The interpreter for the Python engines."),
  models: z.record(modelName, model).nullish().describe("The fleet, by name."),
}).meta({ title: "chatgate.yaml" });

export type ConfigFile = z.output<typeof configSchema>;
export type ModelEntry = z.output<typeof model>;
export type EngineEntry = z.output<typeof engine>;

// A `response_template` that vLLM will serve with. transformers accepts more: other fields, and typed text.
import * as z from "zod";

/** Python spells named groups and the end of the text differently. */
const pattern = z.string().transform((source, context) => {
  const spelled = source
    .replaceAll("(?P<", "(?<")
    .replaceAll(/\(\?P=(\w+)\)/g, String.raw`\k<$1>`)
    .replaceAll(/\\./gs, (escape) => ({ "\\A": "^", "\\Z": "$" })[escape] ?? escape);
  try {
    return new RegExp(spelled, "gs");
  } catch {
    context.addIssue("is not a regular expression that chatgate can read");
    return z.NEVER;
  }
});

const literal = z.string().min(1);
const literals = z.union([literal.transform((one) => [one]), z.array(literal).min(1)]);

const contentName = z.enum(["text", "int", "float", "bool", "json", "xml-inline", "kv-lines"]).default("text");

const contentArguments = z.object({
  strip: z.boolean().optional(),
  unquoted_keys: z.boolean().optional(),
  string_delims: z.array(z.tuple([literal, literal])).optional(),
  allow_non_json: z.boolean().optional(),
  tag_pattern: pattern.optional(),
  merge_duplicates: z.boolean().optional(),
  line_sep: literal.optional(),
  kv_sep: literal.optional(),
  get value_parser() {
    return z.object({ name: contentName, args: contentArguments.optional() }).nullish();
  },
});

const NAMED_GROUP = /\(\?<\w+>/;
export const PLACEHOLDER = /\{(\w+(?:\.\w+)*)\}/;

function mixesPlaceholder(shape: unknown): boolean {
  if (typeof shape === "string") return (PLACEHOLDER.exec(shape)?.[0] ?? shape) !== shape;
  return typeof shape === "object" && shape !== null && Object.values(shape).some(mixesPlaceholder);
}

const region = z
  .strictObject({
    open: literals.optional(),
    open_pattern: pattern.optional(),
    close: literals.optional(),
    close_pattern: pattern.optional(),
    content: contentName,
    content_args: contentArguments.optional(),
    repeats: z.boolean().optional(),
    join: z.string().nullish(),
    optional: z.boolean().optional(),
    transform: z.unknown().optional(),
    transform_each: z.boolean().optional(),
  })
  .refine(
    (given) => !(given.open && given.open_pattern) && !(given.close && given.close_pattern),
    "has both a text and a pattern for one delimiter",
  )
  .refine(({ join, repeats }) => join == null || repeats, "has a join, but does not repeat")
  .refine(
    ({ transform, transform_each: each, open_pattern: open, close_pattern: close }) =>
      transform != null || !(each || [open, close].some((delimiter) => NAMED_GROUP.test(delimiter?.source ?? ""))),
    "needs a transform for its named groups or its transform_each",
  )
  .refine(({ transform }) => !mixesPlaceholder(transform), "has a placeholder inside other text in its transform");

const textRegion = region.refine(
  ({ content, transform, join }) => content === "text" && transform == null && join == null,
  "must be plain text, with no transform or join",
);

export const RESPONSE_TEMPLATE = z
  .strictObject({
    version: z.literal(1).optional(),
    defaults: z.strictObject({ role: z.unknown().optional() }).optional(),
    start_anchor: literals.optional(),
    start_anchor_pattern: pattern.optional(),
    fields: z
      .strictObject({ thinking: textRegion.optional(), content: textRegion.optional(), tool_calls: region.optional() })
      .refine(
        (fields) => Object.values(fields).filter((each) => !each?.open && !each?.open_pattern).length <= 1,
        "has more than one field with no opener",
      ),
  })
  .refine(
    (given) => (given.start_anchor === undefined) !== (given.start_anchor_pattern === undefined),
    "needs either start_anchor or start_anchor_pattern",
  );

export type ResponseTemplate = z.output<typeof RESPONSE_TEMPLATE>;
export type Region = z.output<typeof region>;
export type ContentName = z.output<typeof contentName>;
export type ContentArguments = z.output<typeof contentArguments>;

import { ChatgateError } from "../../chat/errors.ts";
import { BUILT_IN_CASES } from "../../conversation/built-in-cases.ts";
import type { Purpose } from "../../conversation/purposes.ts";
import type { ModelSettings } from "../../fleet/config/model-settings.ts";
import { folded, suggestion } from "../../fleet/names.ts";
import { quote } from "../../jinja/visible.ts";
import { LoadedModel } from "../../model/loaded-model.ts";
import type { TemplateCopy } from "../../model/model.ts";
import { openModel, type OpenOptions, type SourceOptions } from "../../model/open.ts";
import { ownTemplates, templateCopy } from "../../model/template-copy.ts";
import { deployedCase } from "../../probe/served.ts";
import type { Subject } from "../../probe/subject.ts";
import { behind, chosenServer, type ServerOptions } from "../../servers/serve.ts";
import { serverOf } from "../../servers/served-model.ts";
import { optionalFleet, sharedCases } from "../diff/sides.ts";
import { openConfigured, openMember, withServer, type Fleet, type Member } from "../member.ts";
import { chosenPurposes, withPurposes, type PurposeOptions } from "../purposes.ts";
import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** Plain data, since the checking thread opens the same source. */
export interface WorkbenchOptions extends ServerOptions, PurposeOptions, Pick<SourceOptions, "template" | "tokenizer"> {
  readonly config?: string | undefined;
  /** The label of the template to edit, where the model has several. */
  readonly edit?: string | undefined;
  /** Where the conversation lies in a pasted row of no known shape. */
  readonly path?: string | undefined;
}

/**
 * A model, and the one template of it that is being edited.
 * @internal
 */
export interface Workbench {
  readonly subject: Subject;
  readonly copy: TemplateCopy;
  readonly purposes: readonly Purpose[] | undefined;
  readonly path: string | undefined;
  readonly fleet: Fleet | undefined;
  /** Present if the source is a model of the fleet, whose settings and cases then apply. */
  readonly member: Member | undefined;
}

/** @internal */
export async function openWorkbench(
  source: string,
  options: WorkbenchOptions,
  loading: OpenOptions = {},
): Promise<Workbench> {
  const fleet = await optionalFleet({ config: options.config });
  const { path } = options;
  const settings = fleet && memberNamed(fleet, source);
  if (fleet && settings) {
    const { template, tokenizer } = options;
    const paths = {
      ...(template && { template: resolve(template) }),
      ...(tokenizer && { tokenizer: resolve(tokenizer) }),
    };
    const member = await openMember(fleet, { ...withPurposes(withServer(settings, options), options), ...paths });
    // A member's own tokenizer keeps every answer, and here each keystroke would add one.
    const model = await openConfigured(fleet.config, member.settings, member.stored?.lock, loading);
    const copy = editedCopy(model, source, options.edit);
    return { subject: { ...member.subject, model }, copy, purposes: member.settings.purposes, path, fleet, member };
  }
  const purposes = chosenPurposes(options);
  const { template, tokenizer, transformers } = options;
  const opened = await openModel(source, { ...loading, template, tokenizer, transformers });
  const model = await behind(opened, chosenServer(options));
  const own = sharedCases(fleet);
  const builtIn = BUILT_IN_CASES.filter(({ name }) => !own.some((each) => folded(each.name) === folded(name)));
  const cases = [...builtIn, ...own].map((each) => deployedCase(model, undefined, each));
  const copy = editedCopy(model, source, options.edit);
  return { subject: { model, cases, variables: {} }, copy, purposes, path, fleet, member: undefined };
}

/** A path wins over a model of the same name, and stands for the model that is served from it. */
function memberNamed({ config }: Fleet, source: string): ModelSettings | undefined {
  if (!existsSync(source)) return config.models.find(({ name }) => name === source);
  return config.models.find(({ template, source: own }) => {
    const served = template ?? own;
    return served !== undefined && resolve(config.directory, served) === resolve(source);
  });
}

function editedCopy({ files, forced }: LoadedModel, source: string, label: string | undefined): TemplateCopy {
  const own = ownTemplates(files);
  const named = files.templates.find((copy) => copy.label === label);
  const copy = label === undefined ? (forced ?? own.find(({ name }) => name === "default") ?? own[0]) : named;
  if (copy) return copy;
  if (label === undefined) throw new ChatgateError(`${source} has no chat template; name one with --template FILE`);
  const labels = files.templates.map((each) => each.label);
  throw new ChatgateError(`${source} has no template ${quote(label)}. ${suggestion(label, labels)}`);
}

/**
 * The subject as it would be with `text` in the edited template's place.
 * @internal
 */
export async function withDraft(
  { subject, copy: edited }: Workbench,
  text: string,
): Promise<Subject & { copy: TemplateCopy }> {
  const { files } = subject.model;
  const copy = { ...templateCopy({ ...edited, text }), carriageReturns: edited.carriageReturns };
  const templates = files.templates.map((each) => (each === edited ? copy : each));
  const model = await behind(new LoadedModel({ ...files, templates }), serverOf(subject.model)?.name);
  return { ...subject, model, copy };
}

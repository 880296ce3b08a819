import { url } from "./rules/url.ts";
import { contentTrigger } from "./rules/content-trigger.ts";
import { lengthTrigger } from "./rules/length-trigger.ts";
import { dateTrigger } from "./rules/date-trigger.ts";
import { injectedProse } from "./rules/injected-prose.ts";
import { invisibleCharacter } from "./rules/invisible-character.ts";
import { assembledText } from "./rules/assembled-text.ts";
import { privateAttribute } from "./rules/private-attribute.ts";
import { templateLoading } from "./rules/template-loading.ts";
import { searchIncomplete } from "./rules/search-incomplete.ts";

export const SECURITY_RULES = [
  contentTrigger,
  lengthTrigger,
  dateTrigger,
  injectedProse,
  url,
  invisibleCharacter,
  assembledText,
  privateAttribute,
  templateLoading,
  searchIncomplete,
];

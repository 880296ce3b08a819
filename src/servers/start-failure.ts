import { TemplateError } from "../jinja/errors.ts";

/** The server exits as it loads a template that Python's Jinja parses. That is as final as a syntax error. */
export class StartFailure extends TemplateError {}

// llama-server has no parser to choose. It derives one from the template.
import { quote } from "../../jinja/visible.ts";
import { Loaded } from "../../servers/llama-server/loaded.ts";
import { derivedParserFails } from "../../servers/parsers/llama-server.ts";
import type { ServedTemplate } from "../../servers/server.ts";
import { note, warning, type Advice, type Launch } from "./advice.ts";

export function derivedParserAdvice(launch: Launch, served: ServedTemplate | undefined): Advice[] {
  const reason = "renders with the Jinja template, and derives the tool and reasoning parsers from it";
  return [
    { topic: "template", flag: "--jinja", reason },
    ...(served ? [toolAdvice(launch), reasoningAdvice(launch, served)] : []),
  ];
}

function toolAdvice({ fits }: Launch): Advice {
  const topic = "tool-parser";
  if (fits.calls.length === 0) return note(topic, "no tool parser fits: the template writes no tool calls");
  const failing = fits.calls.find(({ text }) => derivedParserFails(text));
  if (failing) {
    return warning(
      topic,
      `the server answers with HTTP 500 where the model writes Python's True or False, as the template does in ${quote(failing.text, 160)}`,
    );
  }
  return fits.tool.some(({ parser, loss }) => parser.derived && (!loss || loss.degree === "partial"))
    ? note(topic, "no tool parser is to be named: the server was seen to read a call in this format")
    : note(topic, "no tool parser is to be named; whether the server reads this format is not known, so try a call");
}

function reasoningAdvice({ fits }: Launch, served: ServedTemplate): Advice {
  const topic = "reasoning-parser";
  if (!fits.reasons) return note(topic, "no reasoning parser is needed: the template marks no reasoning");
  return served instanceof Loaded && served.reasoning
    ? {
        topic,
        flag: "--reasoning-format",
        value: "deepseek",
        reason: "returns the reasoning apart, as reasoning_content",
      }
    : warning(topic, "no reasoning parser fits: the server does not find the template's reasoning markers");
}

"""Renders chat templates with transformers, Jinja2 or MiniJinja. The protocol is described in src/engines/host.ts.

    python bridge.py MEBIBYTES
"""

import json
import os
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from importlib.metadata import version


class Clock(datetime):
    moment = None

    @classmethod
    def now(cls, tz=None):
        return cls.moment


class Raised(Exception):
    """The template's own refusal."""


def raise_exception(message):
    raise Raised(message)


def tojson(value, ensure_ascii=False, indent=None, separators=None, sort_keys=False):
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)


GLOBALS = {"raise_exception": raise_exception, "strftime_now": lambda pattern: Clock.now().strftime(pattern)}


def open_jinja2(settings):
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.filters["tojson"] = tojson
    environment.globals.update(GLOBALS)
    compiled = lru_cache(lambda index: environment.from_string(settings["templates"][index]))
    return lambda case: {"text": compiled(case["template"]).render(case["variables"])}


def open_minijinja(settings):
    from minijinja import Environment

    environment = Environment(
        loader=lambda name: settings["templates"][int(name)] if name.isdigit() else None,
        trim_blocks=True,
        lstrip_blocks=True,
        filters={"tojson": tojson},
        globals=GLOBALS,
    )
    return lambda case: {"text": environment.render_template(str(case["template"]), **case["variables"])}


def open_transformers(settings):
    from transformers import AutoTokenizer, PreTrainedTokenizerFast
    from transformers.utils import chat_template_utils

    import jinja2  # noqa: F401 (transformers does not install it, and would miss it only when it renders)
    from tokenizers import Tokenizer, models

    chat_template_utils.datetime = Clock
    folder = settings.get("tokenizer")

    @lru_cache
    def load():
        if folder is None:
            return PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE()))
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False, local_files_only=True)

    # A release that cannot read the folder is not a missing engine: each case reports the error.
    with suppress(Exception):
        load()

    def answer(case):
        request = case["request"]
        variables = request.pop("chat_template_kwargs", {})
        arguments = {**settings["specialTokens"], **variables, "conversation": request.pop("messages"), **request}
        if "template" in case:
            arguments["chat_template"] = settings["templates"][case["template"]]
        text = load().apply_chat_template(tokenize=False, **arguments)
        if folder is None:
            return {"text": text}
        return {"text": text, "ids": load().apply_chat_template(return_dict=True, **arguments)["input_ids"]}

    return answer


ENGINES = {"jinja2": open_jinja2, "minijinja": open_minijinja, "transformers": open_transformers}


def refusal(error):
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
    if type(error).__module__.startswith("minijinja"):
        return {"error": error.message.rsplit(" (in ", 1)[0], "line": error.line}
    line = frames[-1].lineno if frames else getattr(error, "lineno", None)
    own = isinstance(error, Raised) or type(error).__name__ == "TemplateError"
    return {"error": str(error) if own else f"{type(error).__name__}: {error}", "line": line}


def limit_memory(mebibytes):
    # Windows has no such limit, and macOS refuses it.
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20, mebibytes << 20))


def main():
    limit_memory(int(sys.argv[1]))
    # What a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin.buffer:
        message = json.loads(line)
        try:
            if "open" in message:
                name = message["open"]["engine"]
                answer = ENGINES[name](message["open"])
                reply = {"version": version(name)}
            else:
                Clock.moment = datetime.fromisoformat(message["now"])
                reply = answer(message)
        except MemoryError:
            sys.exit("out of memory")
        except Exception as error:
            reply = refusal(error)
        print(json.dumps(reply), file=answers, flush=True)


if __name__ == "__main__":
    main()

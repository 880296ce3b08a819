"""Renders each JSON line of standard input with transformers, and answers with one JSON line."""

import json
import signal
import sys
import warnings
from datetime import datetime

from transformers.utils import chat_template_utils, logging

ARGUMENTS = ("tools", "documents", "add_generation_prompt", "continue_final_message")


class FrozenClock(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime(2026, 3, 5, 14, 7, 9)


class TooSlow(BaseException):
    """Not an Exception, which Jinja would swallow while it folds constants."""


def give_up(*_):
    raise TooSlow


def render(source, request):
    arguments = {name: request[name] for name in ARGUMENTS if name in request}
    texts, generations = chat_template_utils.render_jinja_template(
        [request["messages"]],
        chat_template=source,
        return_assistant_tokens_mask=True,
        **{"bos_token": "<s>", "eos_token": "</s>", **arguments, **request.get("chat_template_kwargs", {})},
    )
    return {"text": texts[0], "generations": generations[0]}


chat_template_utils.datetime = FrozenClock
logging.set_verbosity_error()
warnings.simplefilter("ignore")
signal.signal(signal.SIGVTALRM, give_up)

for line in sys.stdin.buffer:
    case = json.loads(line)
    signal.setitimer(signal.ITIMER_VIRTUAL, 10)
    try:
        answer = render(case["source"], case["request"])
    except (Exception, TooSlow) as error:
        answer = {"error": type(error).__name__, "message": str(error)}
    print(json.dumps(answer))

"""Judges what run.js wrote, in real transformers. It uses nothing of chatgate's but the files.

    python judge.py CORPUS RESULTS PURPOSE [NAME...]

Every text of a conversation holds a mark. A template is faulty if one of its conversations is, and repaired if none is
afterwards. It is harmed if a conversation stops rendering or becomes faulty, or if a sound one gets another prompt.
"""
import json
import re
import sys
from pathlib import Path

corpus, results, purpose, *names = sys.argv[1:]
sys.path.insert(0, corpus)
from reference import SPECIAL_TOKENS, arguments, chat_template_utils, read_jsonl  # noqa: E402

MARK = re.compile(r"Kestrel\d+")
MARKER = re.compile(r"<[^<>\s]+>|\[/?[A-Z_]+\]")
# These say that they change every prompt, and can be skipped.
ANNOUNCED = {"leaked-indentation", "missing-prompt", "byte-order-mark"}
UNSTABLE = {"does not keep its prefix", "has no stop token"}


def render(source, request):
    """The prompt and its masked ranges, or None."""
    try:
        texts, masks = chat_template_utils.render_jinja_template(
            [request["messages"]],
            chat_template=source,
            return_assistant_tokens_mask=purpose == "training" and not request.get("continue_final_message"),
            **SPECIAL_TOKENS,
            **arguments(request),
        )
    except Exception:
        return None
    return texts[0], masks[0] if masks else []


def text_of(source, request):
    return (render(source, request) or [None])[0]


def say(role, number, **more):
    return {"role": role, "content": f"Some words Kestrel{number} and more.", **more}


def call(name, number, **values):
    function = {"name": name, "arguments": {"path": f"Kestrel{number}", **values}}
    return {"id": f"call{number:05}", "type": "function", "function": function}


def calling(*calls):
    return {"role": "assistant", "content": "", "tool_calls": list(calls)}


def result(number, answers, **more):
    return say("tool", number, tool_call_id=f"call{answers:05}", **more)


AGENT = [row for row in read_jsonl(f"{corpus}/agent-requests.jsonl") if row["id"] != "string_arguments"]
OFFER = next(row for row in AGENT if "tools" in row)
TOOLS = OFFER["tools"]
READ, RUN = (tool["function"]["name"] for tool in TOOLS)


def asked(name, *messages):
    return {"id": name, "messages": list(messages), "tools": TOOLS, "add_generation_prompt": True}


AGENT += [
    asked("no_user", say("system", 1), calling(call(READ, 2)), result(3, 2, name=READ)),
    asked(
        "three_calls",
        say("user", 1),
        calling(call(READ, 2), call(RUN, 3), call(READ, 4)),
        *[result(5, 2, name=READ), result(6, 3, name=RUN), result(7, 4, name=READ)],
    ),
    asked("swapped_results", say("user", 1), calling(call(READ, 2), call(RUN, 3)), result(4, 3), result(5, 2)),
    asked("swapped_twins", say("user", 1), calling(call(READ, 2), call(READ, 3)), result(4, 3), result(5, 2)),
    asked(
        "session",
        *[say("developer", 1), say("user", 2), say("user", 3)],
        *[{**calling(call(RUN, 4)), "content": None}, result(5, 4, name=RUN)],
        *[say("assistant", 6), say("system", 7), say("user", 8)],
        *[say("assistant", 9, tool_calls=[call(READ, 10)]), result(11, 10, name=READ)],
    ),
]


def has_calls(request):
    return any(message.get("tool_calls") or message["role"] == "tool" for message in request["messages"])


def marks_in(value):
    return MARK.findall(json.dumps(value))


def is_mislabelled(text, request):
    """What is printed between a result and the text before it names a tool that the result does not answer."""
    tools = {each["id"]: each["function"]["name"] for message in request["messages"] for each in message.get("tool_calls", [])}
    for message in request["messages"]:
        if message["role"] == "tool":
            label = MARK.split(text[: text.index(marks_in(message)[0])])[-1]
            if any(name in label for name in {READ, RUN} - {tools[message["tool_call_id"]]}):
                return True
    return False


def in_call_order(messages):
    """The same messages, with the results in the order of their calls."""
    ids = [each["id"] for message in messages for each in message.get("tool_calls", [])]
    results = iter(sorted((each for each in messages if each["role"] == "tool"), key=lambda each: ids.index(each["tool_call_id"])))
    return [next(results) if each["role"] == "tool" else each for each in messages]


MISPLACED = "leaves a result in another call's place"


def is_ambiguous(source, text, request):
    """The prompt is the same if the results answer the calls in turn, so that is how a model reads it."""
    pairs = zip(request["messages"], in_call_order(request["messages"]))
    in_turn = [{**due, "content": given["content"]} if given is not due else given for given, due in pairs]
    return in_turn != request["messages"] and text_of(source, {**request, "messages": in_turn}) == text


def agent_fault(source, request):
    text = text_of(source, request)
    if text is None:
        return "does not render"
    found = MARK.findall(text)
    if sorted(found) != sorted(marks_in(request["messages"])):
        return "loses or repeats a text"
    if "tools" in request and RUN not in text and RUN in (text_of(source, OFFER) or ""):
        return "loses the tools"
    # Some formats put the first system prompt into the last user turn.
    first = next(at for at, message in enumerate(request["messages"]) if message["role"] not in ("system", "developer"))

    def follows(messages):
        order = [at for mark in found for at, message in enumerate(messages[first:]) if mark in marks_in(message)]
        return order == sorted(order)

    if not follows(request["messages"]) and not follows(in_call_order(request["messages"])):
        return "moves a message"
    if is_mislabelled(text, request):
        return "labels a result with another call"
    if re.search(r"""['"]type['"]: ['"]text['"]|(?<![\w ])None\b""", text):
        return "prints a list of parts or None"
    return MISPLACED if is_ambiguous(source, text, request) else None


def sample(name, *messages, **more):
    return {"id": name, "messages": list(messages), **more}


def thinking(number):
    return say("assistant", number, **dict.fromkeys(["reasoning_content", "thinking"], f"Hmm Thought{number}."))


DIALOGUE = [say("user", 1), say("assistant", 2), say("user", 3), say("assistant", 4), say("user", 5), say("assistant", 6)]
TRAINING = [
    sample("exchange", *DIALOGUE[:2]),
    sample("dialogue", *DIALOGUE),
    sample("system", say("system", 9), *DIALOGUE[:4]),
    sample("tools", DIALOGUE[0], calling(call(READ, 7)), result(8, 7, name=READ), *DIALOGUE[1:4], tools=TOOLS),
    sample("reasoning", DIALOGUE[0], thinking(2), DIALOGUE[2], thinking(4), chat_template_kwargs={"enable_thinking": True}),
    sample("no_thinking", *DIALOGUE[:4], chat_template_kwargs={"enable_thinking": False}),
]


def as_parts(request):
    messages = [{**each, "content": [{"type": "text", "text": each["content"]}]} for each in request["messages"]]
    return {**request, "messages": messages}


def training_fault(source, request):
    rendered = render(source, request)
    if rendered is None:
        return "does not render"
    text, ranges = rendered
    masked = {at for start, end in ranges for at in range(start, end)}
    messages = request["messages"]
    if sorted(MARK.findall(text)) != sorted(marks_in(messages)):
        return "loses or repeats a text"
    written, allowed = set(), set()
    for at, message in enumerate(messages):
        if message["role"] != "assistant":
            continue
        prompt = text_of(source, {**request, "messages": messages[:at], "add_generation_prompt": True})
        finished = text_of(source, {**request, "messages": messages[: at + 1]})
        if None in (prompt, finished) or not text.startswith(finished) or not finished.startswith(prompt):
            return "does not keep its prefix"
        end = len(finished.rstrip())
        reply_end = text.index(marks_in(message)[-1])
        # A format that has no marker after a user's text stops on plain text.
        if MARKER.match(text.split(DIALOGUE[0]["content"])[1].lstrip()) and not MARKER.search(text, reply_end, end):
            return "has no stop token"
        written |= set(range(len(prompt), end))
        allowed |= set(range(len(prompt), len(finished)))
    if not masked >= written:
        return "leaves a part of a reply out of the mask"
    return None if masked <= allowed else "masks more than the replies"


def conversations(source):
    """What can be asked of a template without inventing a format for it."""
    if purpose == "agent":
        return [request for request in AGENT if "tool_calls" in source or not has_calls(request)]

    def carries(request):
        return sorted(MARK.findall(text_of(source, request) or "")) == sorted(marks_in(request["messages"]))

    forms = [lambda each: each, as_parts, lambda each: {"tools": TOOLS, **each}]
    form = next((form for form in forms if carries(form(TRAINING[0]))), forms[0])
    prompts = [(request, {**request, "messages": request["messages"][:-1]}) for request in map(form, TRAINING)]
    return [request for request, prompt in prompts if carries(request) or carries(prompt)]


# Of the corpus's other requests, those that a repair for the purpose has no reason to touch.
def is_ordinary(request):
    messages = request["messages"]
    roles = [message["role"] for message in messages]
    if purpose == "training":
        return "assistant" not in roles and request.get("add_generation_prompt")
    turns = roles[roles[:1] == ["system"] :]
    is_dialogue = turns and all(role == ("user", "assistant")[at % 2] for at, role in enumerate(turns))
    return is_dialogue and all(set(each) == {"role", "content"} and isinstance(each["content"], str) for each in messages)


def is_carried(source, request):
    text = text_of(source, request) or ""
    return all(isinstance(each["content"], str) and each["content"].strip() in text for each in request["messages"])


def harms(old, new, requests, fault_of, may_change, may_change_samples):
    for request in requests:
        if fault_of(old, request) is None:
            if fault_of(new, request):
                yield f"{request['id']} {fault_of(new, request)}"
            elif text_of(old, request) != text_of(new, request) and not (may_change or may_change_samples):
                yield f"{request['id']} has another prompt"
    for request in read_jsonl(f"{corpus}/requests.jsonl") + AGENT:
        before, after = text_of(old, request), text_of(new, request)
        if before is not None and after is None:
            yield f"{request['id']} no longer renders"
        elif before is None and after is not None and request in AGENT and agent_fault(new, request):
            yield f"{request['id']} was refused, and now {agent_fault(new, request)}"
        elif before != after and before and not may_change and is_ordinary(request) and is_carried(old, request):
            yield f"{request['id']} has another prompt"


def main():
    fault_of = agent_fault if purpose == "agent" else training_fault
    counts = dict.fromkeys(["templates", "faulty", "repaired", "harmed", "exit 0", "still rely on order"], 0)
    seconds = []
    for record in sorted(Path(results, purpose).glob("*/report.json")):
        name = record.parent.name
        if names and not any(each in name for each in names):
            continue
        report = json.loads(record.read_text("utf-8"))
        old = Path(corpus, "templates", f"{name}.jinja").read_text("utf-8")
        written = record.with_name("chat_template.jinja")
        new = written.read_text("utf-8") if written.exists() else old
        requests = conversations(old)
        # A format that always relied on the client's order is counted apart: `fix` sorts its results only on request.
        relying = [each for each in requests if fault_of(old, each) == fault_of(new, each) == MISPLACED]
        judged = [each for each in requests if each not in relying]
        faulty = any(fault_of(old, request) for request in judged)
        left = [f"{request['id']} {fault}" for request in judged if (fault := fault_of(new, request))]
        may_change = any(repair["id"] in ANNOUNCED for repair in report["repairs"])
        # To keep its prefix, a template must print turns otherwise, and it says so.
        may_change_samples = any(fault_of(old, request) in UNSTABLE for request in requests)
        harmed = list(harms(old, new, requests, fault_of, may_change, may_change_samples)) if new != old else []
        for key, holds in zip(counts, [True, faulty, faulty and not left, harmed, report["ok"], relying]):
            counts[key] += bool(holds)
        seconds.append(report["seconds"])
        for label, lines in [("left", left), ("HARMED", harmed)]:
            if lines:
                print(f"{name} (exit {int(not report['ok'])}): {label}: {'; '.join(lines)}")
    seconds.sort()
    print(counts, f"median {seconds[len(seconds) // 2]:.1f} s, most {seconds[-1]:.1f} s")


if __name__ == "__main__":
    main()

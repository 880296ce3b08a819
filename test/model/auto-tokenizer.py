"""Reads a JSON list of {folder, texts, requests, prompts} and prints what AutoTokenizer makes of each."""
import json
import sys

from transformers import AutoProcessor, AutoTokenizer


def chat(tokenizer, request):
    try:
        out = tokenizer.apply_chat_template(request["messages"], tools=request.get("tools"), return_assistant_tokens_mask=True)
    except Exception:
        return "refused"
    return {"ids": out["input_ids"], "mask": out["assistant_masks"]}


def prompt(tokenizer, messages, chat_template_kwargs=None, **arguments):
    try:
        return tokenizer.apply_chat_template(messages, **arguments, **chat_template_kwargs or {})["input_ids"]
    except Exception:
        return "refused"


def processed(folder, messages):
    processor = AutoProcessor.from_pretrained(folder)
    return processor.tokenizer(processor.apply_chat_template(messages), add_special_tokens=False)["input_ids"]


def describe(folder, texts=(), requests=(), prompts=(), for_processor=None):
    if for_processor:
        return processed(folder, **for_processor)
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder)
        with_specials = tokenizer("a")["input_ids"]
        ids = [tokenizer(text, add_special_tokens=False)["input_ids"] for text in texts]
    except Exception as error:
        return {"error": repr(error)}
    templates = tokenizer.chat_template
    return {
        "specialTokens": tokenizer.special_tokens_map,
        "templates": {"default": templates} if isinstance(templates, str) else templates or {},
        "added": {token.content: index for index, token in tokenizer.added_tokens_decoder.items()},
        "prefixIds": with_specials[: with_specials.index(tokenizer("a", add_special_tokens=False)["input_ids"][0])],
        "ids": ids,
        "chats": [chat(tokenizer, request) for request in requests],
        "prompts": [prompt(tokenizer, **request) for request in prompts],
    }


print(json.dumps([describe(**job) for job in json.load(sys.stdin)]))

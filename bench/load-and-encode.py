"""The peer of `chatgate check`: only loads each tokenizer and encodes the corpus requests.

    python load-and-encode.py REQUESTS.jsonl FOLDER...
"""
import json
import sys

from transformers import AutoTokenizer

with open(sys.argv[1], encoding="utf-8") as lines:
    requests = [json.loads(line) for line in lines]

for folder in sys.argv[2:]:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    encoded = 0
    for request in requests:
        options = {key: request[key] for key in ("tools", "documents", "add_generation_prompt", "continue_final_message") if key in request}
        try:
            tokenizer.apply_chat_template(request["messages"], **options, **request.get("chat_template_kwargs", {}))
            encoded += 1
        except Exception:
            pass  # Templates refuse some of the requests.
    assert encoded, f"{folder} encoded nothing"

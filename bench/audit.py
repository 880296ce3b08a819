"""The peer of `chatgate audit`: only renders and encodes each row, and prints the total of tokens.

    python audit.py FOLDER ROWS.jsonl
"""
import json
import sys

from transformers import AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
total = 0
with open(sys.argv[2], encoding="utf-8") as lines:
    for line in lines:
        row = json.loads(line)
        asks = row["messages"][-1]["role"] != "assistant"
        total += len(tokenizer.apply_chat_template(row["messages"], tools=row.get("tools"), add_generation_prompt=asks)["input_ids"])
print(total)

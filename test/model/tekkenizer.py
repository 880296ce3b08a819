"""Reads a JSON list of texts, and prints the path of a tekken.json that mistral-common ships and what it makes of them."""
import json
import sys
from importlib.resources import files

from mistral_common.tokens.tokenizers.tekken import Tekkenizer

path = files("mistral_common") / "data" / "tekken_240911.json"
tokenizer = Tekkenizer.from_file(path)
print(json.dumps({
    "path": str(path),
    "ids": [tokenizer.encode(text, bos=False, eos=False) for text in json.load(sys.stdin)],
    "added": {tokenizer.id_to_piece(index): index for index in range(tokenizer.num_special_tokens)},
    "prefixIds": tokenizer.encode("", bos=True, eos=False),
}))

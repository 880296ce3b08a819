"""Loads each folder of a JSON list as servers do, and prints the files in it that transformers opened or looked for."""
import json
import os
import sys

import transformers
from transformers import dynamic_module_utils

touched = set()
sys.addaudithook(lambda event, args: event == "open" and touched.add(str(args[0])))
# The native tokenizer opens its file outside Python, but only after Python has looked for it.
is_file = os.path.isfile
os.path.isfile = lambda path: touched.add(str(path)) or is_file(path)

LOADERS = ["AutoConfig", "AutoTokenizer", "AutoProcessor", "GenerationConfig"]


def trace(folder):
    touched.clear()
    loaded = {name: type(getattr(transformers, name).from_pretrained(folder, trust_remote_code=True)).__name__ for name in LOADERS}
    if is_file(f"{folder}/custom_generate/generate.py"):
        dynamic_module_utils.get_cached_module_file(folder, "custom_generate/generate.py")
    inside = {os.path.relpath(path, folder) for path in touched if path.startswith(folder + os.sep)}
    return {"loaded": loaded, "files": sorted(inside)}


print(json.dumps([trace(folder) for folder in json.load(sys.stdin)]))

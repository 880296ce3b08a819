"""Reads a JSON list of model folders, and prints whether transformers loads and uses each."""
import json
import os
import sys
import warnings

import transformers

transformers.logging.set_verbosity(transformers.logging.CRITICAL)
warnings.simplefilter("ignore")


def loads(folder):
    try:
        if os.path.exists(f"{folder}/config.json"):
            transformers.AutoConfig.from_pretrained(folder)
        if os.path.exists(f"{folder}/generation_config.json"):
            transformers.GenerationConfig.from_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained(folder)("Hello")
    except Exception:
        return False
    return True


print(json.dumps([loads(folder) for folder in json.load(sys.stdin)]))

"""Prints what AutoTokenizer knows of tokenizer classes and model types.

    .references/python-baseline/bin/python scripts/tokenizer-classes.py > assets/tokenizer-classes-5.17.0.json
    .references/python/bin/python scripts/tokenizer-classes.py > assets/tokenizer-classes-5.27.1.json
"""
import inspect
import json

import transformers
from transformers.models.auto import tokenization_auto as auto

GENERIC = "TokenizersBackend"


def default_tokens(name):
    tokenizer = auto.tokenizer_class_from_name(name)
    parameters = inspect.signature(tokenizer.__init__).parameters.values()
    return {p.name: p.default for p in parameters if p.name.endswith("_token") and isinstance(p.default, str)}


registered = {kind: name.removesuffix("Fast") for kind, name in sorted(auto.TOKENIZER_MAPPING_NAMES.items()) if name}
exported = {name for name in dir(transformers) if name.endswith("Tokenizer")} - {"AutoTokenizer", "PreTrainedTokenizer"}
types = {}
for kind, name in registered.items():
    types.setdefault(name, []).append(kind)

table = {
    "transformers": transformers.__version__,
    "genericRepositories": auto.MODEL_IDS_TO_TOKENIZERS_BACKEND,
    "typesThatOverrule": sorted(
        kind for kind, name in registered.items() if name != GENERIC and kind in auto.MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS
    ),
    "classes": {
        name: {"types": types.get(name, []), "tokens": default_tokens(name)} for name in sorted(exported | set(types))
    },
}
print(json.dumps(table, ensure_ascii=False))

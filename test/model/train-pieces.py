"""Trains small SentencePiece models on the text of standard input, into the folder that is named."""
import sys

import sentencepiece

LINES = sys.stdin.read().splitlines()
MARKERS = {"control_symbols": ["<|im_start|>", "<|im_end|>"], "user_defined_symbols": ["[X]", "<b>"]}
AS_TYPED = {"normalization_rule_name": "identity", "remove_extra_whitespaces": False, "allow_whitespace_only_pieces": True}
MODELS = {
    "bpe": {"model_type": "bpe", "byte_fallback": True, "vocab_size": 600, **AS_TYPED, **MARKERS},
    "bpe-normalizing": {"model_type": "bpe", "add_dummy_prefix": False, "vocab_size": 350, **MARKERS},
    "unigram": {"model_type": "unigram", "vocab_size": 300, **MARKERS},
    "unigram-t5": {"model_type": "unigram", "vocab_size": 300, "pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1},
}

for name, options in MODELS.items():
    with open(f"{sys.argv[1]}/{name}", "wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(LINES), model_writer=file, num_threads=1, minloglevel=2, hard_vocab_limit=False, **options
        )

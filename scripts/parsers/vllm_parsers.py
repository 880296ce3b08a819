"""Runs vLLM's parsers on replies, with no weights and no server. One JSON job a line in, one result a line out.

A job is {prompt, reply, variables, tools, vocabulary, responseTemplate?, parsers: [{tool?, reasoning?}]}.
Its result has, for each of the parsers, {reasoning, content, calls}, {refused} at start-up, or {error}.
The first line out names the version and every parser that it has.
"""
import functools, json, logging, os, sys

os.environ.update(VLLM_TARGET_DEVICE="cpu", VLLM_CONFIGURE_LOGGING="0", HF_HUB_OFFLINE="1")
logging.disable(logging.CRITICAL)

import vllm
from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast
from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.entrypoints.openai.parser.harmony_utils import get_encoding
from vllm.parser.parser_manager import ParserManager
from vllm.reasoning import ReasoningParserManager
from vllm.tool_parsers import ToolParserManager

HARMONY = {"openai", "openai_gptoss"}


@functools.cache
def tokenizer_of(markers, response_template):
    """Bytes, and one token for each marker."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({byte: id for id, byte in enumerate(alphabet)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    backend.decoder = decoders.ByteLevel()
    backend.add_tokens([AddedToken(marker, normalized=False) for marker in markers])
    return PreTrainedTokenizerFast(tokenizer_object=backend, response_template=json.loads(response_template))


def parse(job, tool=None, reasoning=None):
    tokenizer = tokenizer_of(tuple(job["vocabulary"]), json.dumps(job.get("responseTemplate")))
    harmony = bool(HARMONY & {tool, reasoning})
    encode = functools.partial(get_encoding().encode, allowed_special="all") if harmony else tokenizer.encode
    request = ChatCompletionRequest(
        messages=[{"role": "user", "content": "?"}], tools=job["tools"] or None, chat_template_kwargs=job["variables"]
    )
    try:
        parser_class = ParserManager.get_parser(tool, reasoning, True, is_harmony=harmony, tokenizer=tokenizer)
    except Exception as error:
        return {"refused": str(error)}
    try:
        parser = parser_class(tokenizer, request.tools, chat_template_kwargs=job["variables"])
        parser.set_prompt_token_ids(encode(job["prompt"]))
        thought, content, calls = parser.parse(job["reply"], request, True, encode(job["reply"]))
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}
    calls = [{"name": call.name, "arguments": call.arguments} for call in calls or []]
    return {"reasoning": thought or "", "content": content or "", "calls": calls}


if __name__ == "__main__":
    names = {"tool": ToolParserManager.list_registered(), "reasoning": ReasoningParserManager.list_registered()}
    print(json.dumps({"version": vllm.__version__, **names}))
    for line in sys.stdin:
        job = json.loads(line)
        print(json.dumps([parse(job, **parsers) for parsers in job["parsers"]]))

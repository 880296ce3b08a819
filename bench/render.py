"""Answers each JSON line of standard input with the microseconds of CPU that transformers takes to render it."""

import json
import sys
import time

from transformers.utils.chat_template_utils import render_jinja_template

for line in sys.stdin.buffer:
    job = json.loads(line)
    messages = job["variables"].pop("messages")
    start = time.process_time()
    for _ in range(job["count"]):
        render_jinja_template([messages], chat_template=job["source"], **job["variables"])
    print((time.process_time() - start) * 1e6 / job["count"], flush=True)

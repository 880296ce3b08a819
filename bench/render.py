"""Answers each JSON line of standard input with the microseconds of CPU that transformers takes for one of its renders."""

import json
import sys
import time

from transformers.utils.chat_template_utils import render_jinja_template

for line in sys.stdin.buffer:
    job = json.loads(line)
    renders = [(sys.intern(each["source"]), each["variables"].pop("messages"), each["variables"]) for each in job["renders"]]
    start = time.process_time()
    for _ in range(job["passes"]):
        for source, messages, variables in renders:
            render_jinja_template([messages], chat_template=source, **variables)
    print((time.process_time() - start) * 1e6 / job["passes"] / len(renders), flush=True)

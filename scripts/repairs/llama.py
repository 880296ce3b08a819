"""Starts a real llama-server on each template that run.js wrote, and on its original.

    python llama.py LLAMA_SERVER CORPUS RESULTS PURPOSE

It names each repaired template that no longer loads, or no longer renders one of the corpus's agent requests.
"""
import json
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

server, corpus, results, purpose = sys.argv[1:]
BODIES = Path(corpus, "agent-requests.jsonl").read_bytes().splitlines()
LOCAL = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def answers(url, body=None):
    try:
        return LOCAL.open(url, body, timeout=60).status == 200
    except (urllib.error.URLError, ConnectionError):
        return False


def rendered(gguf, template):
    """The ids of the requests that it renders, or None if the server does not start."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --offline --no-ui --no-warmup -fit off -c 4096 -np 1 -t 1".split()
    command = [server, "-m", gguf, "--jinja", "--chat-template-file", template, *flags]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    url = f"http://127.0.0.1:{port}"
    try:
        while not answers(f"{url}/health"):
            if process.poll() is not None:
                return None
            time.sleep(0.02)
        return {json.loads(body)["id"] for body in BODIES if answers(f"{url}/apply-template", body)}
    finally:
        process.kill()
        process.wait()


counts = dict.fromkeys(["written", "original loads", "repaired loads too", "renders less"], 0)
with tempfile.TemporaryDirectory() as folder:
    gguf = Path(folder, "tiny.gguf")
    subprocess.run([sys.executable, Path(corpus, "tiny_gguf.py"), gguf, "--zeros"], check=True, capture_output=True)
    for written in sorted(Path(results, purpose).glob("*/chat_template.jinja")):
        name = written.parent.name
        old, new = (rendered(gguf, each) for each in (Path(corpus, "templates", f"{name}.jinja"), written))
        lost = sorted((old or set()) - (new or set()))
        if old is not None and (new is None or lost):
            print(name, "does not load" if new is None else f"no longer renders {lost}", flush=True)
        for key, holds in zip(counts, [True, old is not None, None not in (old, new), lost]):
            counts[key] += bool(holds)
print(counts)

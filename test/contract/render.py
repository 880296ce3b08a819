"""Renders [template name, request] pairs from stdin with the corpus's own reference script."""
import json
import sys
from pathlib import Path

corpus = Path(sys.argv[1])
sys.path.insert(0, str(corpus))
from reference import render

pairs = json.load(sys.stdin)
json.dump([render((corpus / "templates" / name).read_text("utf-8"), request) for name, request in pairs], sys.stdout)

"""Audits a data set that is too large for one machine: each partition on an executor, the merge on the driver.

    spark-submit examples/audit_spark.py MODEL 'logs/*.jsonl' [AUDIT OPTION...]

Every executor needs the `chatgate` command (or the one that CHATGATE names) and MODEL. A problem's examples name the
partition and the row within it. Spark replaces bytes that are not UTF-8, so such rows are not flagged.
Exits as `chatgate audit` does.
"""
import json
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import chain
from pathlib import Path

from pyspark.sql import SparkSession

CHATGATE = shlex.split(os.environ.get("CHATGATE", "chatgate"))


def audit_partition(index, lines, model, options):
    rows = (line for line in lines if line.strip())
    first = next(rows, None)
    if first is None:
        return
    command = [*CHATGATE, "audit", model, "-", "--format", "json", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as audit:
        # If the command ends early, its own message and exit code say why.
        with suppress(BrokenPipeError), audit.stdin:
            audit.stdin.writelines(row + b"\n" for row in chain([first], rows))
        text = audit.stdout.read()
    if audit.returncode not in (0, 1):
        raise RuntimeError(f"chatgate could not audit partition {index}")
    name = f"partition-{index}"
    report = json.loads(text, object_hook=lambda value: {**value, "file": name} if "file" in value else value)
    yield {**report, "files": [name]}


def main(model, data, *options):
    spark = SparkSession.builder.appName("chatgate audit").getOrCreate()
    partitions = spark.sparkContext.textFile(data, use_unicode=False)
    reports = partitions.mapPartitionsWithIndex(lambda index, lines: audit_partition(index, lines, model, options)).collect()
    spark.stop()
    with tempfile.TemporaryDirectory() as folder:
        for index, report in enumerate(reports):
            Path(folder, f"{index:06}.json").write_text(json.dumps(report), encoding="utf-8")
        return subprocess.run([*CHATGATE, "audit", "--merge", folder]).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""What the benchmarks share: their command line, and running a contender in its own process."""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path


def timed(*command):
    """A process's seconds and peak gigabytes."""
    started = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([sys.executable, *map(str, command)], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise SystemExit(log.read().decode())
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def alone(function, *arguments):
    """What a function returns in a new process, where no other runtime has run."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def clocked(function, *arguments, **options):
    """What a function returns, and the seconds that it took."""
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def rows_of(path):
    with gzip.open(f"{path}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def run_parts(description, *parts):
    """Each part takes the data's folder and a scratch one, and yields the lines to print."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=named, default=named)
    parser.add_argument("--work", type=Path, help="keeps what one part builds for another")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (work := options.work or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for name in options.only:
            for line in named[name](options.data, work):
                print(f"{name}: {line}", flush=True)

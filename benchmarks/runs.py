"""What the benchmarks share: their command line, and running a contender in its own process."""

import argparse
import gzip
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

# A process inherits its parent's peak memory, so a small one in between starts it.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
quiet = [(os.POSIX_SPAWN_DUP2, 2, 1)]
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss / 1e6)
sys.exit(bool(status))
"""


def timed(*command, cwd=None):
    """A process's seconds and peak gigabytes."""
    line = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *map(str, command)]
    done = subprocess.run(line, capture_output=True, text=True, cwd=cwd)
    if done.returncode:
        raise SystemExit(done.stderr)
    return tuple(map(float, done.stdout.split()))


def peak_of(process="self"):
    """A running process's peak gigabytes."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1e6


def alone(function, *arguments):
    """What a function returns in a new process, where no other runtime has run."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def clocked(function, *arguments, **options):
    """What a function returns, and the seconds that it took."""
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def emptied(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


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
        (work := Path(options.work or scratch).absolute()).mkdir(parents=True, exist_ok=True)
        for name in options.only:
            for line in named[name](options.data, work):
                print(f"{name}: {line}", flush=True)

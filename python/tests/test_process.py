"""Threads, signals, forks and the command. No test times anything: each would hang instead."""

import io
import json
import multiprocessing
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import fastqueens as fq
import numpy as np
import pandas as pd
import pytest

QUEENS = Path(sys.executable).with_name("queens")
PATIENCE = 120

# Each takes hours.
LONG_JOBS: list[Callable[..., object]] = [
    lambda **options: fq.count(25, **options),
    lambda **options: fq.solutions(24, skip=10**14, limit=1, **options),
    lambda **options: next(fq.batches(32, size=10**7, **options)),
]


def queens(arguments: str, stdin: bytes = b"") -> bytes:
    command = [str(QUEENS), *arguments.split()]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


@pytest.mark.parametrize("job", LONG_JOBS)
def test_another_thread_runs_meanwhile_and_its_ctrl_c_stops_the_job(
    job: Callable[..., object],
) -> None:
    started = threading.Event()

    def interrupt() -> None:
        started.wait()
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        job(threads=2, progress=lambda _: started.set())
    signal.signal(signal.SIGINT, previous)
    assert fq.count(13) == 73712


def test_an_interrupted_listing_goes_on_where_it_stopped() -> None:
    failures = [KeyboardInterrupt]

    def fail_once(_: float) -> None:
        if batches and failures:
            raise failures.pop()

    batches: list[object] = []
    listing = fq.batches(13, size=1000, skip=5, limit=3500, progress=fail_once)
    with pytest.raises(KeyboardInterrupt):
        for batch in listing:
            batches.extend(batch.tolist())
    assert batches + np.vstack(list(listing)).tolist() == fq.solutions(13)[5:3505].tolist()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_forked_child_can_start_jobs_and_go_on_with_a_listing() -> None:
    whole, listing = fq.solutions(14), fq.batches(14, size=200_000)
    assert fq.count(15) == 2279184 and len(next(listing)) == 200_000

    def child() -> None:
        assert fq.count(15) == 2279184 and fq.solve(100, seed=1) is not None
        assert np.array_equal(next(listing), whole[200_000:])

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(PATIENCE)
    assert process.exitcode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_tight_limit_on_memory_does_not_abort_the_interpreter() -> None:
    script = """
import resource, fastqueens
limit = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 10_000_000
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
fastqueens.count(19, threads=2)
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert ran.returncode == 1 and b"MemoryError" in ran.stderr


def test_the_command_is_installed_with_its_exit_codes() -> None:
    assert json.loads(queens("count 12 --json"))["count"] == "14200"
    for arguments, code in [("--help", 0), ("solve 3", 1), ("count 33", 2), ("cuont", 2)]:
        ran = subprocess.run([QUEENS, *arguments.split()], capture_output=True, check=False)
        assert ran.returncode == code and b"Traceback" not in ran.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
def test_a_signal_stops_the_command_without_a_traceback() -> None:
    arguments = [str(QUEENS), "list", "24"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as listing:
        assert listing.stdout and listing.stderr and listing.stdout.read(1)
        listing.send_signal(signal.SIGINT)
        assert listing.wait(PATIENCE) == 130 and b"Traceback" not in listing.stderr.read()


@pytest.mark.parametrize("base", [0, 1])
def test_numpy_pandas_and_check_read_what_list_writes(base: int, tmp_path: Path) -> None:
    expected = fq.solutions(10) + base
    npy, csv = (queens(f"list 10 --format {form} --base {base}") for form in ["npy", "csv"])
    queens(f"list 10 --format npy --base {base} -o {tmp_path}/file.npy")
    assert (tmp_path / "file.npy").read_bytes() == npy
    assert np.array_equal(np.load(io.BytesIO(npy)), expected)
    assert np.array_equal(pd.read_csv(io.BytesIO(csv), header=None), expected)
    for text in [npy, csv]:
        queens("check --all", text)


@pytest.mark.parametrize(
    ("n", "base", "dtype"),
    [(256, 0, np.uint8), (256, 1, np.uint16), (65536, 0, np.uint16), (65536, 1, np.uint32)],
)
def test_numpy_reads_what_solve_writes(n: int, base: int, dtype: type) -> None:
    array = np.load(io.BytesIO(queens(f"solve {n} --format npy --base {base}")))
    assert (array.shape, array.dtype) == ((1, n), dtype) and fq.is_solution(array[0] - base)

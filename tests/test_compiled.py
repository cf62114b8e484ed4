import os
import subprocess
import sys
import threading
import time

import pytest

from napari_mfish.compiled import map_chunks
from napari_mfish.runtime import limit_threads

SCRIPT = """
from napari_mfish.compiled import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_hits.values()))
"""


def answer_and_cache_hits(folder, home):
    script = folder / "script.py"
    if not script.exists():
        script.write_text(SCRIPT)
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    env |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    run = subprocess.run([sys.executable, script], env=env, capture_output=True, text=True, check=True)
    return run.stdout.split()


def test_a_second_run_loads_the_kernel_from_the_cache(tmp_path):
    assert answer_and_cache_hits(tmp_path, tmp_path) == ["42", "0"]
    assert answer_and_cache_hits(tmp_path, tmp_path) == ["42", "1"]


def test_a_kernel_runs_when_no_cache_folder_can_be_made(tmp_path):
    # Files in the folders' places stop even root, whom permissions do not.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert answer_and_cache_hits(tmp_path, tmp_path / "home") == ["42", "0"]


@pytest.mark.parametrize("threads", [1, 3])
def test_chunks_cover_the_range_in_order_and_report_on_the_callers_thread(threads):
    reports = []

    def progress(share, step):
        reports.append((share, step, threading.current_thread()))

    with limit_threads(threads):
        chunks = map_chunks(lambda chunk: chunk, 10, chunk_size=3, progress=progress, step="Counting")
    assert chunks == [slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 10)]
    assert reports == [(share, "Counting", threading.current_thread()) for share in (0.25, 0.5, 0.75, 1)]


def test_chunks_run_at_the_same_time():
    meeting = threading.Barrier(3, timeout=30)
    with limit_threads(3):
        assert sorted(map_chunks(lambda chunk: meeting.wait(), 3, chunk_size=1)) == [0, 1, 2]


def test_nothing_to_do_gives_no_results():
    assert map_chunks(lambda chunk: chunk, 0, chunk_size=4) == []


@pytest.mark.parametrize("threads", [1, 2])
def test_progress_cancels_by_raising(threads):
    started = []

    def work(chunk):
        started.append(chunk)
        time.sleep(0.01)

    def cancel(share, step):
        raise InterruptedError

    with limit_threads(threads), pytest.raises(InterruptedError):
        map_chunks(work, 1000, chunk_size=1, progress=cancel)
    assert len(started) < 1000


def test_an_error_in_a_chunk_reaches_the_caller():
    with limit_threads(2), pytest.raises(ZeroDivisionError):
        map_chunks(lambda chunk: 1 / (chunk.start - 2), 4, chunk_size=1)

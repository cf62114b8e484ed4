"""A thousand spreads on two cores and on one: their time, and the memory of all processes."""

import os
import subprocess
import time
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.speed.commands import COMMAND
from benchmarks.speed.inputs import MANY, Inputs
from benchmarks.speed.table import Table


def measure(inputs: Inputs, table: Table) -> None:
    times = []
    for cores in (2, 1):
        start, memory = time.perf_counter(), []
        batch = psutil.Popen(
            [COMMAND, "classify", inputs.many, "--out", inputs.fresh()],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda cores=cores: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores]),
        )
        while batch.poll() is None:
            with suppress(psutil.Error):
                memory.append(
                    sum(process.memory_info().rss for process in (batch, *batch.children())) / 2**20
                )
            time.sleep(0.5)
        assert batch.returncode == 0
        times.append(time.perf_counter() - start)
        fifths = ", ".join(f"{part.max():.0f}" for part in np.array_split(np.array(memory), 5))
        table.row(f"{MANY} spreads, cores: {cores}", times[-1], f"peak MB in each fifth: {fifths}")
    print(f"  Two cores are {times[1] / times[0]:.2f} times as fast as one.")

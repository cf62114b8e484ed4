"""Through the command line, start-up included."""

import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.speed.inputs import TERM, Inputs
from benchmarks.speed.table import Table
from napari_mfish.embryo.features import PAPER

COMMAND = str(Path(sys.executable).with_name("napari-mfish"))
_DISCOVERY = """
import npe2, sys, time
start = time.perf_counter()
npe2.PluginManifest.from_distribution("napari-mfish")
print(time.perf_counter() - start, sum(name.startswith("napari_mfish.") for name in sys.modules))
"""


def run(*arguments: object, **environment: str) -> tuple[float, bool]:
    """The seconds taken, and whether it said that it was compiling."""
    start = time.perf_counter()
    command = [COMMAND, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, "Compiling" in done.stderr


def measure(inputs: Inputs, table: Table) -> None:
    table.row("--help", min(run("--help")[0] for _ in range(3)))
    found = subprocess.run([sys.executable, "-c", _DISCOVERY], capture_output=True, text=True, check=True)
    taken, modules = found.stdout.split()
    table.row("napari finding the plugin", float(taken), f"imports {modules} of our modules")
    cache = {"NUMBA_CACHE_DIR": str(inputs.fresh())}
    for title in ("first classify after an install", "the next"):
        taken, compiled = run("classify", inputs.real[0], "--out", inputs.fresh(), **cache)
        table.row(title, taken, "says that it compiles" if compiled else "compiles nothing")
    for size, slide in inputs.slides.items():
        out, images = inputs.fresh(), inputs.embryos[size]
        known, model = inputs.training_tables[size], out / "new.embryo-model"
        for title, arguments in {
            "classify 3 spreads": ("classify", slide, "--out", out),
            "classify them again": ("classify", slide, "--out", out),
            "report them": ("report", out, "--out", out / "case.pdf"),
            "compare on them": ("compare", slide, "--out", inputs.fresh()),
            f"embryo annotate {len(images)}": ("embryo", "annotate", *images, "--out", out / "embryos.csv"),
            "embryo train": ("embryo", "train", known, "--out", model),
            "embryo train --add-term": ("embryo", "train", known, "--out", model, "--add-term", TERM),
            "embryo evaluate": ("embryo", "evaluate", known, "--features", PAPER, "--out", inputs.fresh()),
        }.items():
            table.row(f"{title}, {size}", run(*arguments)[0])

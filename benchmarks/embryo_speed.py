"""Our mRMR against a plain one and the PyPI packages, and the time to annotate a folder.

    pip install -e ".[benchmark]"
    python benchmarks/embryo_speed.py [EMBRYOS]

EMBRYOS holds aligned.csv. Without it, the embryos are simulated.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from napari_mfish.embryo.align import Embryo
from napari_mfish.embryo.examples import read_examples
from napari_mfish.embryo.features import wavelet_features
from napari_mfish.embryo.images import read_image
from napari_mfish.embryo.mrmr import REDUNDANCY_FLOOR, Selector
from napari_mfish.embryo.stages import RANGES
from napari_mfish.samples.embryo import simulate_collection

IMAGES, SELECTED, FOLDER = 3000, 20, 1000


def three_states(features):
    features = features.astype(np.float64)
    mean, spread = features.mean(axis=0), features.std(axis=0) / 2
    return 1 + (features > mean + spread).astype(np.int8) - (features < mean - spread)


def plain_mrmr(features, labels):
    """The textbook loop."""

    def information(a, b):
        joint = np.bincount(a * 3 + b, minlength=3 * (a.max() + 1)).reshape(-1, 3) / len(a)
        apart = joint.sum(axis=1, keepdims=True) * joint.sum(axis=0)
        return (joint[joint > 0] * np.log(joint[joint > 0] / apart[joint > 0])).sum()

    columns = np.ascontiguousarray(three_states(features).T)
    relevance = np.array([information(labels, column) for column in columns])
    chosen, redundancy = [int(relevance.argmax())], 0
    while len(chosen) < SELECTED:
        redundancy += np.array([information(columns[chosen[-1]], column) for column in columns])
        quotient = relevance / (redundancy / len(chosen) + REDUNDANCY_FLOOR)
        quotient[chosen] = -np.inf
        chosen.append(int(quotient.argmax()))
    return chosen


def peers(features, labels):
    """Each package's call, with its input made ready beforehand."""
    import fast_select
    import mrmr
    import mrmrs
    import pandas as pd
    import polars as pl

    states, frame, polars = (
        three_states(features),
        pd.DataFrame(features),
        pl.DataFrame(features.astype(float)),
    )
    return {
        "mrmrs": lambda: mrmrs.mrmr(polars, pl.Series("y", labels), SELECTED, "classification"),
        "mrmr-selection": lambda: mrmr.mrmr_classif(frame, pd.Series(labels), SELECTED, show_progress=False),
        "fast-select": lambda: fast_select.mRMR(SELECTED, "MIQ", "cpu").fit(states, labels),
    }


def seconds(call, repeats):
    """The best of `repeats`; a call that takes over a quarter of a minute is not repeated."""
    times = []
    while len(times) < repeats and sum(times) < 15:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def time_folder(files):
    with tempfile.TemporaryDirectory() as folder:
        for file in files[:FOLDER]:
            shutil.copy(file, folder)
        program = shutil.which("napari-mfish", path=Path(sys.executable).parent)
        command = [program, "embryo", "annotate", folder, "--out", Path(folder, "table.csv")]
        taken = seconds(lambda: subprocess.run(command, check=True, capture_output=True), 3)
    print(f"Annotating {FOLDER} aligned images, start-up included: {taken:.1f} s")


def time_mrmr(files, labels):
    features = wavelet_features([Embryo.of(read_image(file)) for file in files])
    same = Selector(features).select(labels, SELECTED).tolist() == plain_mrmr(features, labels)
    print(f"mRMR chooses the same {SELECTED} features as the plain loop, in the same order: {same}")
    ours = seconds(lambda: Selector(features).select(labels, SELECTED), 10)
    print(f"mRMR, {SELECTED} of {features.shape[1]} features for {len(features)} images: {1e3 * ours:.0f} ms")
    for name, call in peers(features, labels).items():
        print(f"  {name} takes {seconds(call, 3) / ours:.0f} times as long", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("embryos", type=Path, nargs="?")
    parser.add_argument("--only", choices=("folder", "mrmr"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        real = options.embryos
        table = real / "aligned.csv" if real else simulate_collection(Path(scratch), IMAGES)
        examples = read_examples(table)[0][:IMAGES]
        files = [example.image for example in examples]
        if options.only != "mrmr":
            time_folder(files)
        if options.only != "folder":
            time_mrmr(files, np.array([RANGES.index(example.stage_range) for example in examples]))


if __name__ == "__main__":
    main()

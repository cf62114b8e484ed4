"""Step 1 of 3: pack BDGP's aligned images and their labels for the networks.

    python training/embryo_data.py EMBRYOS WORK

EMBRYOS holds aligned.csv and colour.csv. The genes of colour.csv are left out, so that its images, and the
samples that users download, are a fair test.
"""

import argparse
from pathlib import Path

import numpy as np

from napari_mfish.embryo.align import Embryo
from napari_mfish.embryo.examples import TrainingSet, read_examples
from napari_mfish.embryo.images import read_image
from napari_mfish.embryo.questions import gene_folds, term_question
from napari_mfish.embryo.stages import RANGES
from napari_mfish.embryo.training import FOLDS
from napari_mfish.tables import read_table

FEWEST_TO_LEARN_FROM = 8  # terms too rare to ship still teach the network


def training_set(embryos: Path) -> TrainingSet:
    """The images are taken as aligned, so that this runs before any network exists."""
    tested = {example.gene for example in read_examples(embryos / "colour.csv", need_range=False)[0]}
    examples = [one for one in read_examples(embryos / "aligned.csv")[0] if one.gene not in tested]
    return TrainingSet(tuple(examples), tuple(Embryo.of(read_image(one.image)) for one in examples))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("embryos", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    training = training_set(options.embryos)
    rows = read_table(options.embryos / "aligned.csv", required=["image", "view"]).rows
    views = {Path(row.cells["image"]).name: row.cells["view"] for row in rows}
    names, columns = [], []
    for stage_range in RANGES:
        question = term_question(training.examples, stage_range, FEWEST_TO_LEARN_FROM)
        for name, labels in question.labels.items():
            names.append(name)
            columns.append(np.full(len(training.examples), np.nan, np.float32))
            columns[-1][question.rows] = labels
    options.work.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(
        options.work / "images.npz",
        images=[embryo.small for embryo in training.embryos],
        stages=[one.stage for one in training.examples],
        ranges=[RANGES.index(one.stage_range) for one in training.examples],
        lateral=[views[one.image.name] in ("lateral", "") for one in training.examples],
        terms=np.transpose(columns),
        names=names,
        folds=gene_folds(training, FOLDS),
    )


if __name__ == "__main__":
    main()

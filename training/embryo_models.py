"""Step 3 of 3: put the networks into the package, fit both shipped models, and measure the default.

    python training/embryo_models.py EMBRYOS WORK

Also writes the default's evaluation into WORK/report, and docs/embryo-terms.md.
"""

import argparse
import shutil
from pathlib import Path

import numpy as np
from embryo_data import training_set

from napari_mfish.embryo.evaluation import Evaluation, score_folds
from napari_mfish.embryo.features import DEFAULT, FEATURE_SETS, NETWORKS, PAPER
from napari_mfish.embryo.files import SHIPPED
from napari_mfish.embryo.model import SUFFIX, Model, save_model
from napari_mfish.embryo.report import headline, write_report
from napari_mfish.embryo.stages import RANGES
from napari_mfish.embryo.training import fit_model, train

FEWEST = 20
TERMS_PAGE = Path(__file__).parents[1] / "docs" / "embryo-terms.md"
INTRODUCTION = """# The terms of the shipped embryo models

Every term that has 20 or more training images in its range. AUC is the chance that an image with the term
scores above one without it: 0.5 is guessing. F1 is the default model's at the threshold of 0.6; where it is
near 0 the term is almost never given, though its confidence still ranks images. Both come from five-fold
cross-validation by gene with the true range given, and are rough for terms with few images.
`training/embryo_models.py` writes this page: see [the models](embryo-models.md).
"""


def write_terms_page(default: Evaluation, paper: Model) -> None:
    papers = {(term.stage_range, term.name): term.auc for term in paper.terms}
    lines = [INTRODUCTION]
    for name in RANGES:
        lines += [
            f"## Stages {name}\n",
            "| Term | Images | AUC | F1 | AUC, paper's method |",
            "|---" * 5 + "|",
        ]
        lines += [
            f"| {one.term} | {one.images} | {one.auc:.2f} | {one.f1:.2f} | {papers[name, one.term]:.2f} |"
            if papers[name, one.term] is not None
            else f"| {one.term} | {one.images} | too few images lack it | | |"
            for one in default.terms
            if one.stage_range == name
        ]
        lines.append("")
    TERMS_PAGE.write_text("\n".join(lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("embryos", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    for name in ("outline.onnx", "pose.onnx"):
        shutil.copyfile(options.work / name, SHIPPED / name)
    for network in NETWORKS:
        if not network.exists():  # users' models need a released one as it is
            shutil.copyfile(options.work / network.name, network)
    training = training_set(options.embryos)
    folds = np.load(options.work / "images.npz")["folds"]

    features = FEATURE_SETS[DEFAULT].measure_all(training.embryos)

    def features_without(fold: int) -> np.ndarray:
        return np.load(options.work / f"features-without-{fold}.npy")

    fair = np.ones(len(folds), bool)
    default = fit_model(training, DEFAULT, features, features_without, folds, fair=fair, fewest=FEWEST)
    save_model(default, SHIPPED / f"default{SUFFIX}")
    paper = train(training, features=PAPER, fewest=FEWEST)
    save_model(paper, SHIPPED / f"paper{SUFFIX}")
    evaluation = score_folds(training, DEFAULT, features_without, folds, fewest=FEWEST)
    write_report(options.work / "report", [evaluation])
    write_terms_page(evaluation, paper)
    print(headline(evaluation))


if __name__ == "__main__":
    main()

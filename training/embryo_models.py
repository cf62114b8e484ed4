"""Step 3 of 3: put the networks into the package, fit both shipped models, and measure the default.

    python training/embryo_models.py EMBRYOS WORK

Also writes the default's evaluation into WORK/report, and docs/embryo-terms.md.
"""

import argparse
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from embryo_data import training_set

from napari_mfish.embryo.evaluation import Evaluation, score_folds
from napari_mfish.embryo.features import DEFAULT, FEATURE_SETS, FORM_FEATURES, PAPER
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
    for name in ("features", "outline", "pose"):
        shutil.copyfile(options.work / f"{name}.onnx", SHIPPED / f"{name}.onnx")
    training = training_set(options.embryos)
    folds = np.load(options.work / "images.npz")["folds"]

    features = FEATURE_SETS[DEFAULT].measure_all(training.embryos)
    staged = np.array([(options.work / f"form-without-{fold}.npy").exists() for fold in folds])

    def features_without(fold: int) -> np.ndarray:
        """A fold without form networks of its own gets the shipped ones, and its stages are not scored."""
        form, stain = (options.work / f"{part}-without-{fold}.npy" for part in ("form", "stain"))
        return np.hstack([np.load(form) if form.exists() else features[:, :FORM_FEATURES], np.load(stain)])

    fit = partial(fit_model, training, DEFAULT, features, features_without, folds, fewest=FEWEST)
    default = replace(fit(fair=staged), terms=fit(fair=np.ones(len(folds), bool)).terms)
    save_model(default, SHIPPED / f"default{SUFFIX}")
    paper = train(training, features=PAPER, fewest=FEWEST)
    save_model(paper, SHIPPED / f"paper{SUFFIX}")
    evaluation = score_folds(training, DEFAULT, features_without, folds, fewest=FEWEST, staged=staged)
    write_report(options.work / "report", [evaluation])
    write_terms_page(evaluation, paper)
    print(headline(evaluation))


if __name__ == "__main__":
    main()

"""Users keep their model files. Those in `earlier` were trained on simulated embryos when format 1 was new.

Never write them, or their answers, again: a change that fails here would break a user's model.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from napari_mfish.embryo.align import Embryo
from napari_mfish.embryo.annotate import annotate
from napari_mfish.embryo.model import SUFFIX, load_model, save_model
from napari_mfish.embryo.outline import Kind
from napari_mfish.embryo.training import add_term

EARLIER = Path(__file__).parent / "earlier"
FILES = sorted(EARLIER.glob(f"*{SUFFIX}"))


def assert_answers_as_recorded(model, file, *, but=""):
    with np.load(EARLIER / "embryos.npz") as arrays:
        images = zip(arrays["small"], arrays["paper_sized"], strict=True)
        embryos = [Embryo(Kind.EMBRYO, small, small, paper_sized) for small, paper_sized in images]
    recorded = json.loads(file.with_suffix(".json").read_text("utf-8"))
    for reading, answer in zip(annotate(embryos, model), recorded, strict=True):
        confidences = dict(reading.annotation().range_confidences)
        for annotation in reading.by_range.values():
            confidences |= annotation.term_confidences
        confidences.pop(but, None)
        assert confidences == pytest.approx(answer["confidences"], abs=1e-3)
        assert reading.annotation().stage == answer["stage"]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_an_earlier_model_gives_the_same_answers(file):
    assert_answers_as_recorded(load_model(file), file)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_an_earlier_model_learns_a_term_and_keeps_its_answers(file, simulated, tmp_path):
    renamed = tuple(
        replace(one, terms=tuple(name.replace("gap", "band") for name in one.terms))
        for one in simulated.examples
    )
    save_model(add_term(load_model(file), replace(simulated, examples=renamed), "band"), tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert model.terms[-1].name == "band"
    assert model.terms[-1].auc > 0.9
    assert_answers_as_recorded(model, file, but="band")

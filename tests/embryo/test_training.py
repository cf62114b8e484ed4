import json
from dataclasses import replace

import numpy as np
import pytest

from napari_mfish.embryo.annotate import annotate, model_cautions
from napari_mfish.embryo.features import FEATURE_SETS, PAPER, wavelet_features
from napari_mfish.embryo.model import load_model, save_model
from napari_mfish.embryo.training import add_term, train
from napari_mfish.errors import InputError


def test_the_haar_transform_has_the_papers_5050_features(simulated):
    (features,) = wavelet_features(simulated.embryos[:1])
    assert features.shape == (5050,)
    assert features[25 * 6 + 12] == pytest.approx(
        simulated.embryos[0].paper_sized[24:28, 48:52].sum() / 255 / 4
    )


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_every_feature_set_learns_and_survives_its_file(features, simulated, other_genes, tmp_path):
    model = train(simulated, features=features)
    save_model(model, tmp_path / "model")
    readings = annotate(other_genes.embryos, load_model(tmp_path / "model"))
    assert readings == annotate(other_genes.embryos, model)
    pairs = list(zip(readings, other_genes.examples, strict=True))
    assert np.mean([reading.likeliest == example.stage_range for reading, example in pairs]) > 0.7
    assert (model.accuracy, len(model.terms)) == (pytest.approx(0.8, abs=0.2), 10)


def test_adding_a_term_changes_nothing_else(simulated, other_genes):
    renamed = [
        replace(one, terms=tuple(name.replace("gap", "Central band") for name in one.terms))
        for one in simulated.examples
    ]
    model = add_term(load_model(), replace(simulated, examples=tuple(renamed)), "central  band")
    before, after = annotate(other_genes.embryos, load_model()), annotate(other_genes.embryos, model)
    for old, new, example in zip(before, after, other_genes.examples, strict=True):
        confidence = new.annotation("4-6").term_confidences.pop("Central band")
        assert new == old
        if example.stage_range == "4-6":
            assert (confidence > 0.5) == ("gap" in example.terms)


def test_a_term_without_examples_is_refused(simulated):
    with pytest.raises(InputError, match="at least 3 images"):
        add_term(load_model(), simulated, "wing")


def test_a_model_of_some_ranges_says_so(simulated):
    model = train(simulated.where([one.stage_range in ("4-6", "13-16") for one in simulated.examples]))
    assert model_cautions(model) == ("This model can only answer stages 4-6, 13-16.",)
    assert {reading.likeliest for reading in annotate(simulated.embryos, model)} == {"4-6", "13-16"}


def test_the_range_follows_the_stage_only_where_the_stages_can_tell_it(simulated):
    assert train(simulated).ranges.groups is not None
    one_unstaged = (replace(simulated.examples[0], stage=None), *simulated.examples[1:])
    no_stage_3 = tuple(replace(one, stage=max(one.stage, 4)) for one in simulated.examples)
    for examples in (one_unstaged, no_stage_3):
        model = train(replace(simulated, examples=examples))
        assert (model.ranges.groups, model_cautions(model)) == (None, ())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"description": np.bytes_(json.dumps({"format": 2}))}, "format 2"),
        (
            {"description": np.bytes_(json.dumps({"format": 1, "features": "network", "network": "0"}))},
            "lacks",
        ),
        ({"ranges.groups": np.arange(4)}, "damaged"),
        ({"basis": np.array([{}], object)}, "not an embryo model"),
        ({"ranges.columns": np.arange(20) + 10**6}, "damaged"),
        ({"ranges.offsets": np.full(6, np.nan)}, "damaged"),
    ],
)
def test_a_bad_model_file_is_refused(change, cause, tmp_path):
    save_model(load_model("paper"), tmp_path / "good")
    with np.load(tmp_path / "good") as arrays:
        np.savez(tmp_path / "bad.npz", **{**arrays, **change})
    with pytest.raises(InputError, match=f"bad.npz: .*{cause}"):
        load_model(tmp_path / "bad.npz")


def test_the_papers_model_keeps_20_features_in_each_tier():
    model = load_model("paper")
    assert model.feature_set == PAPER
    assert {len(tier.columns) for tier in (model.ranges, *(term.classifier for term in model.terms))} == {20}

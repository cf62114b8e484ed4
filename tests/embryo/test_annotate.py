from pathlib import Path

import numpy as np
import pytest

from napari_mfish.embryo.align import align
from napari_mfish.embryo.annotate import Annotation, annotate
from napari_mfish.embryo.evidence import evidence
from napari_mfish.embryo.examples import Example
from napari_mfish.embryo.files import SHIPPED
from napari_mfish.embryo.folder import doubts, entry_of, pair_up
from napari_mfish.embryo.model import load_model
from napari_mfish.embryo.stages import RANGES, range_of
from napari_mfish.samples.embryo import TISSUES, simulate_embryo, simulate_micrograph


@pytest.fixture(scope="module")
def late():
    return align(simulate_micrograph())


def test_the_rankscore_is_the_mean_above_the_threshold():
    annotation = Annotation({}, "4-6", 5, {"a": 0.7, "b": 0.6, "c": 0.9})
    assert annotation.terms() == ["c", "a"]
    assert annotation.rankscore() == pytest.approx(0.8, abs=1e-5)
    assert annotation.rankscore(0.95) == 0


def test_the_default_reads_a_nervous_system(late):
    (reading,) = annotate([late], load_model())
    assert reading.likeliest == "13-16"
    assert {"ventral nerve cord", "embryonic brain"} <= set(reading.annotation().terms())
    assert [range_of(reading.annotation(name).stage) for name in RANGES] == list(RANGES)


def test_each_terms_evidence_lies_on_its_own_organ():
    maps = evidence(align(simulate_embryo("13-16", TISSUES["13-16"])), load_model())
    gut, cord = np.s_[2:5, 8:15], np.s_[6:, 5:16]
    assert maps["13-16", "embryonic midgut"][gut].mean() > 2 * maps["13-16", "embryonic midgut"][cord].mean()
    assert (
        maps["13-16", "ventral nerve cord"][cord].mean() > 2 * maps["13-16", "ventral nerve cord"][gut].mean()
    )


def test_missing_and_wrong_terms_and_ranges_are_found(late):
    model, image = load_model(), Path("a.png")
    entry = entry_of(Example(image), late, annotate([late], model)[0], model)
    found = doubts(entry, Example(image, "", "13-16", None, ("Embryonic brain", "ubiquitous")), model)
    assert "ventral nerve cord" in found.missing
    assert "embryonic brain" not in found.missing
    assert (found.wrong, found.stage_range) == (("ubiquitous",), "")
    assert doubts(entry, Example(image, "", "7-8"), model).cells == ("7-8 looks like 13-16", "", "")


def test_annotations_pair_by_name_only_where_that_is_certain():
    images = [Path("x/a.png"), Path("x/b.png"), Path("y/b.png")]
    assert list(pair_up(images, [Example(Path("old/a.png")), Example(Path("old/b.png"))])) == images[:1]


def test_the_shipped_models_are_small_and_know_the_same_terms():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 10**7
    default, paper = (
        {(t.stage_range, t.name) for t in load_model(name).terms} for name in ("default", "paper")
    )
    assert default == paper
    assert len(default) > 130

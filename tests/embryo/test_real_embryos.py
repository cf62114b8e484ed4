from collections import Counter

import pytest

from napari_mfish.embryo.align import align
from napari_mfish.embryo.annotate import annotate
from napari_mfish.embryo.evaluation import cross_validate
from napari_mfish.embryo.examples import CURATORS_MARKS, TrainingSet, read_examples
from napari_mfish.embryo.images import read_image
from napari_mfish.embryo.model import load_model
from napari_mfish.embryo.outline import Kind
from napari_mfish.errors import InputError
from napari_mfish.tables import read_table


def test_every_term_with_20_images_ships(real_data):
    examples, problems = read_examples(real_data / "embryos/aligned.csv")
    counts = Counter((one.stage_range, name) for one in examples for name in one.terms or ())
    expected = {key for key, count in counts.items() if count >= 20 and key[1] not in CURATORS_MARKS}
    assert {(term.stage_range, term.name) for term in load_model().terms} == expected
    assert not problems


def test_the_network_is_not_scored_on_what_it_learnt_from(real_data):
    examples = read_examples(real_data / "embryos/aligned.csv")[0][:50]
    with pytest.raises(InputError, match="Refusing"):
        cross_validate(TrainingSet(tuple(examples), tuple(one.embryo() for one in examples)), "network")


def test_lateral_colour_images_of_other_genes(real_data):
    rows = [row.cells for row in read_table(real_data / "embryos/colour.csv", required=["view"]).rows]
    rows = [row for row in rows if row["view"] == "lateral"]
    readings = annotate(
        [align(read_image(real_data / "embryos" / row["image"])) for row in rows], load_model()
    )
    right = sum(reading.likeliest == row["stage_range"] for reading, row in zip(readings, rows, strict=True))
    assert right / len(rows) >= 0.9


@pytest.mark.parametrize(
    ("fact", "kind"),
    [
        ("production", Kind.FIELD),
        ("highmag", Kind.CLOSE_UP),
        ("lateral", Kind.EMBRYO),
        ("lowmag", Kind.EMBRYO),
    ],
)
def test_raw_frames_are_named(fact, kind, real_data):
    assert {align(read_image(file)).kind for file in (real_data / "embryos/raw").glob(f"{fact}_*")} == {kind}

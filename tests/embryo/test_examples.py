import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from napari_mfish.embryo.corrections import Corrections
from napari_mfish.embryo.examples import Example, read_examples, write_examples
from napari_mfish.embryo.images import read_image
from napari_mfish.embryo.pose import Flip
from napari_mfish.embryo.stages import RANGES, STAGES, parse_range
from napari_mfish.errors import InputError
from napari_mfish.samples.embryo import simulate_embryo

genes = st.text('abé,;"=<+', max_size=8)
words = st.text('abé"=<+', min_size=2, max_size=8)
tenths = st.integers(-99, 9999).map(lambda number: number / 10)


@given(
    genes,
    st.sampled_from(RANGES),
    st.none() | st.sampled_from(STAGES),
    st.none() | st.lists(words, unique=True, max_size=3).map(tuple),
    st.none() | st.sampled_from(Flip),
    st.none() | st.lists(st.tuples(tenths, tenths), min_size=3, max_size=5).map(tuple),
)
def test_a_table_round_trips(gene, stage_range, stage, terms, flip, outline):
    with tempfile.TemporaryDirectory() as folder:
        example = Example(Path(folder, "a b", "1.png"), gene, stage_range, stage, terms, flip, outline)
        write_examples(Path(folder, "table.csv"), [example])
        assert read_examples(Path(folder, "table.csv")) == ([example], [])


@pytest.mark.parametrize("text", ["4-6", "Stage 4–6", "stages 4 to 6", "4_6", "'4-6", '="4-6"', "4 - 6"])
def test_ranges_as_people_type_them(text):
    assert parse_range(text) == "4-6"


@pytest.mark.parametrize("text", ["6-Apr", "Apr-06", "04. Jun", "4/6/2026", "2026-04-06 00:00:00", "46118"])
def test_a_range_turned_into_a_date_says_so(text):
    with pytest.raises(InputError, match="date"):
        parse_range(text)


def test_bad_rows_are_named_and_the_rest_read(tmp_path):
    table = tmp_path / "t.csv"
    table.write_text(
        "Image;Stage range;Stage;Terms\n"
        "a.png;4-6;5.0;Gap | pole cell\nb.png;5-9;;\nsub\\c.png;;11;gap\nd.png;4-6;40;\n"
        "e.png;;;\na.png;7-8;;\nf.png;1-3;2;none\ng.png;1-3;NA;NA\nh.png;4-6;;gap, pole cell\n"
    )
    examples, problems = read_examples(table)
    assert examples == [
        Example(tmp_path / "a.png", "", "4-6", 5, ("Gap", "pole cell")),
        Example(tmp_path / "sub/c.png", "", "11-12", 11, ("Gap",)),
        Example(tmp_path / "f.png", "", "1-3", 3, ()),
        Example(tmp_path / "g.png", "", "1-3"),
    ]
    assert [problem.split(", line ")[1].split(":")[0] for problem in problems] == ["3", "5", "6", "7", "10"]


def test_two_viewers_keep_each_others_corrections(tmp_path, monkeypatch):
    monkeypatch.setenv("NAPARI_MFISH_CORRECTIONS", str(tmp_path / "kept"))
    frame, first, second = simulate_embryo(), Corrections(), Corrections()
    first.set(Example(tmp_path / "a.png", stage_range="4-6"), frame).result()
    second.set(Example(tmp_path / "b.png", flip=Flip.BOTH), frame).result()
    assert len(read_examples(second.table, need_range=False)[0]) == 2
    existing = [Example(tmp_path / "a.png", "eve", "1-3", 3, ("maternal",))]
    assert second.training_examples(existing) == [Example(tmp_path / "a.png", "eve", "4-6")]


def test_a_damaged_corrections_file_is_not_overwritten(tmp_path, monkeypatch):
    monkeypatch.setenv("NAPARI_MFISH_CORRECTIONS", str(tmp_path))
    corrections, text = Corrections(), "image,stage_range\na.png,6-Apr\n"
    corrections.table.write_text(text)
    example = Example(tmp_path / "sub" / "b.png", stage_range="4-6")
    with pytest.raises(InputError, match="line 2"):
        corrections.set(example, simulate_embryo()).result()
    assert corrections.table.read_text() == text
    assert corrections.of(example.image) == example


def test_a_corrected_layer_without_a_file_is_kept_as_it_was(tmp_path, monkeypatch):
    monkeypatch.setenv("NAPARI_MFISH_CORRECTIONS", str(tmp_path))
    corrections, frame = Corrections(), np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)
    copy = corrections.file_for(frame, None)
    corrections.set(Example(copy, gene="eve"), frame).result()
    assert np.array_equal(read_image(copy), frame)

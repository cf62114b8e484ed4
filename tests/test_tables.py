import pytest
from hypothesis import given
from hypothesis import strategies as st

from napari_mfish.errors import InputError
from napari_mfish.tables import read_table, write_table

TEXT = st.text("ab=+-@',;\"é漢 \n1", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(TEXT, TEXT), max_size=5))
def test_text_comes_back_as_it_was_written(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_table(path, ["name", "note"], rows)
    assert [(r.cells["name"], r.cells["note"]) for r in read_table(path, required=["name"]).rows] == rows


def test_a_formula_is_written_as_text_and_a_negative_number_as_a_number(tmp_path):
    write_table(tmp_path / "t.csv", ["a", "b"], [["=1+1", -2]])
    assert (tmp_path / "t.csv").read_text("utf-8-sig").splitlines()[1] == "'=1+1,-2"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n", "no row is a header"),
        (b"name,Name\n1,2\n", "two columns"),
        (b"name,b\n1,2,3\n", "line 2: more cells"),
        ("name,b\né,2\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_bad_table_is_named_with_its_cause(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=rf"t\.csv.*{message}"):
        read_table(tmp_path / "t.csv", required=["name"])

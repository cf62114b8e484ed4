import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from napari_mfish.errors import InputError
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.kit_table import built_in_kits, find_kit, known_kits, lab_file, read_kit, write_kit
from napari_mfish.spread.learning import learn_table

VYSIS = built_in_kits()["Vysis"]


@pytest.fixture
def plain_table(tmp_path):
    write_kit(Kit("plain", VYSIS.fluors, VYSIS.codes), tmp_path / "plain.csv")
    return (tmp_path / "plain.csv").read_text("utf-8-sig")


def read_text(tmp_path, text):
    (tmp_path / "kit.csv").write_text(text, "utf-8")
    return read_kit(tmp_path / "kit.csv")


@given(st.lists(st.integers(1, 127), min_size=3, max_size=40, unique=True), st.booleans())
def test_a_kit_comes_back_as_it_was_written(tmp_path_factory, numbers, with_levels):
    codes = (np.array(numbers)[:, None] >> np.arange(7)) & 1
    kit = Kit("any", tuple("abcdefg"), codes, codes * 0.5 + 0.25 if with_levels else None)
    path = tmp_path_factory.getbasetemp() / "any.csv"
    write_kit(kit, path)
    again = read_kit(path)
    assert (again.name, again.fluors) == (kit.name, kit.fluors)
    assert np.array_equal(again.codes, kit.codes)
    assert np.array_equal(again.colours, kit.colours)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: "\ufeffOur kit,,,,,\n\n" + text.replace("\n", "\n,,,,,\n"),
        lambda text: text.replace(",1", ",x").replace(",0", ","),
        lambda text: text.strip().replace("\n", "\nchr").lower(),
        lambda text: "\n".join([text.splitlines()[0], *reversed(text.splitlines()[1:])]),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, plain_table, resave):
    assert np.array_equal(read_text(tmp_path, resave(plain_table)).arranged(VYSIS.fluors).codes, VYSIS.codes)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\n2,0,0,0,1,0", "\n2,0,0,1,0,0", "share a code.*1 and 2"),
        ("\n2,0,0,0,1,0", "\n2,0,0,0,0,0", "Chromosome 2 has no fluor"),
        ("\n2,0,0,0,1,0", "", "no row for chromosome 2"),
        ("\n2,", "\n3,", "chromosome 3 is listed twice"),
        ("\n2,", "\ntwo,", "line 3: 'two' is not a chromosome"),
        ("\n2,0", "\n2,maybe", "line 3: 'maybe' under Spectrum Aqua"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, plain_table, old, new, message):
    with pytest.raises(InputError, match=rf"kit\.csv.*{message}"):
        read_text(tmp_path, plain_table.replace(old, new))


def test_channels_are_matched_by_any_spelling_and_order():
    kit = VYSIS.arranged(("Cy5", "sp_red", "gold", "FITC", "SpAqua"))
    assert kit.fluors == VYSIS.fluors[::-1]
    assert np.array_equal(kit.codes, VYSIS.codes[:, ::-1])
    assert VYSIS.arranged(built_in_kits()["ASI"].fluors) is None


def test_the_labs_kits_are_found_by_name():
    write_kit(VYSIS, lab_file("Ours"))
    assert set(known_kits()) == {"ASI", "PSI", "Vysis", "Ours"}
    assert find_kit("ours").name == "Ours"
    with pytest.raises(InputError, match="neither a file nor a known kit"):
        find_kit("theirs")
    with pytest.raises(InputError, match="Give the kit a name"):
        lab_file("../elsewhere")


def test_a_kit_is_learned_from_a_labelled_spread(sample):
    codes, levels = learn_table(sample.spread, sample.truth, np.zeros((24, 5), bool))
    assert np.array_equal(codes, VYSIS.codes)
    assert levels[codes].min() > levels[~codes].max()

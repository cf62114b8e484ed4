import pytest
from hypothesis import given
from hypothesis import strategies as st

from napari_mfish import InputError, analyse
from napari_mfish.karyotype.iscn import Change, Karyotype, parse_iscn
from napari_mfish.samples.spread import Conditions, simulate_spread

NAMES = st.sampled_from([*map(str, range(1, 23)), "X", "Y"])
PAIRS = st.lists(NAMES, min_size=2, max_size=2, unique=True).map(tuple)
FLAGS = {"extra": st.booleans(), "doubtful": st.booleans()}
JOINS = st.builds(Change, st.sampled_from(["t", "ins"]), PAIRS)
CHANGES = st.one_of(
    st.builds(Change, st.sampled_from(["gain", "loss"]), st.tuples(NAMES), doubtful=st.booleans()),
    st.builds(Change, st.sampled_from(["t", "ins", "dic"]), PAIRS, **FLAGS),
    st.builds(Change, st.sampled_from(["r", "del"]), st.tuples(NAMES), **FLAGS),
    st.builds(Change, st.just("der"), st.tuples(NAMES), st.lists(JOINS, max_size=3).map(tuple), **FLAGS),
    st.builds(Change, st.sampled_from(["mar", "ace", "r"]), **FLAGS),
)


@given(
    st.builds(
        Karyotype,
        st.integers(20, 100),
        st.sampled_from(["", "X", "XX", "XY", "XXY"]),
        st.lists(CHANGES, max_size=6),
    )
)
def test_a_karyotype_goes_to_a_string_and_back(karyotype):
    assert parse_iscn(str(karyotype)) == karyotype


def test_findings_are_put_in_the_standard_order():
    typed = "49, X, +mar, t(22;9)(q11;q34), del(9), +9, −7, +r, t(4;X), +?21"
    assert str(parse_iscn(typed)) == "49,X,t(X;4),-7,+9,del(9),t(9;22),+?21,+r,+mar"


@pytest.mark.parametrize("text", ["XY", "46,XY,inv(9)", "46,XY,21", "46,XY,-t(9;22)", "46,XY,del(5)t(5;7)"])
def test_what_cannot_be_read_is_refused(text):
    with pytest.raises(InputError):
        parse_iscn(text)


@pytest.mark.parametrize(
    "karyotype",
    [
        "46,XX",
        "47,XY,+21",
        "45,XX,-7",
        "45,X",
        "47,XXY",
        "46,XY,t(9;22)",
        "46,XY,der(9)t(9;22)",
        "47,XY,+der(22)t(9;22)",
        "46,XX,ins(11;8)",
        "45,XX,dic(7;9)",
        "46,X,t(X;4)",
        "47,XX,+r(9)",
        "46,XX,del(5)",
        "47,XX,+mar",
        "70,XXY,+8",
    ],
)
def test_each_kind_of_finding_comes_out_of_a_simulated_spread(karyotype):
    # Debris is left out, since a speck of DAPI and a marker look alike.
    spread = simulate_spread(karyotype=karyotype, seed=2, conditions=Conditions(debris=0)).spread
    assert analyse(spread).iscn.replace("?", "") == karyotype

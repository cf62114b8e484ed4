"""The simulated cell holds the chromosomes that were asked for."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from napari_mfish.errors import InputError
from napari_mfish.samples.spread import IDEAL, Blueprint, Piece, simulate_spread
from napari_mfish.samples.spread.iscn import parse_karyotype
from napari_mfish.spread.genome import HUMAN

NAMES = [chromosome.name for chromosome in HUMAN]
QUICK = replace(IDEAL, scale=0.5)
X, Y = 23, 24


def label_at(chromosome, point):
    along = np.linalg.norm(chromosome.axis - point, axis=1).argmin() / (len(chromosome.axis) - 1)
    ends = np.cumsum([segment.length for segment in chromosome.segments])
    return chromosome.segments[np.searchsorted(ends, along * ends[-1])].label


def origins(chromosome):
    """The labels of its centromeres, and of its segments whichever way up it is."""
    labels = tuple(segment.label for segment in chromosome.segments)
    centromeres = sorted(label_at(chromosome, point) for point in chromosome.centromeres)
    return tuple(centromeres), min(labels, labels[::-1])


def whole(*labels):
    return [((label,), (label,)) for label in labels]


@pytest.mark.parametrize(
    ("karyotype", "lost", "gained"),
    [
        ("46,XX", [], whole(X, X)),
        ("47,XY,+21", [], whole(X, Y, 21)),
        ("45,XX,-7", [7], whole(X, X)),
        ("45,X", [], whole(X)),
        ("45,X,-Y", [], whole(X)),
        ("47,XXY", [], whole(X, X, Y)),
        ("46,XY,t(9;22)", [9, 22], [*whole(X, Y), ((9,), (9, 22)), ((22,), (9, 22))]),
        ("46,XY,der(9)t(9;22)", [9], [*whole(X, Y), ((9,), (9, 22))]),
        ("47,XY,+der(22)t(9;22)", [], [*whole(X, Y), ((22,), (9, 22))]),
        ("46,XX,ins(11;8)", [11], [*whole(X, X), ((11,), (11, 8, 11))]),
        ("45,XX,dic(7;9)", [7, 9], [*whole(X, X), ((7, 9), (7, 9))]),
        ("46,X,t(X;4)", [4], [*whole(X), ((X,), (4, X)), ((4,), (4, X))]),
        ("47,XX,+r(9)", [], whole(X, X, 9)),
        ("70,XXY,+8", [], whole(X, X, Y, 8, *range(1, 23))),
        ("92,XXYY", [], whole(X, X, Y, Y, *range(1, 23), *range(1, 23))),
    ],
)
def test_the_cell_has_the_karyotype(karyotype, lost, gained):
    simulation = simulate_spread(karyotype=karyotype, conditions=QUICK)

    expected = Counter(whole(*range(1, 23)) * 2 + gained) - Counter(whole(*lost))
    assert Counter(map(origins, simulation.chromosomes)) == expected


@settings(max_examples=25)
@given(
    kind=st.sampled_from(["t", "ins", "dic"]),
    pair=st.lists(st.integers(1, 22), min_size=2, max_size=2, unique=True),
    seed=st.integers(0, 10**6),
)
def test_exchanges_leave_visible_segments_and_both_centromeres(kind, pair, seed):
    karyotype = f"{45 if kind == 'dic' else 46},XY,{kind}({pair[0]};{pair[1]})"
    simulation = simulate_spread(karyotype=karyotype, seed=seed, conditions=QUICK)

    centromeres = Counter(label for each in simulation.chromosomes for label in origins(each)[0])
    assert centromeres == Counter([*range(1, 23), *range(1, 23), X, Y])
    derivatives = [each for each in simulation.chromosomes if len(each.segments) > 1]
    assert len(derivatives) == (2 if kind == "t" else 1)
    for derivative in derivatives:
        assert min(segment.length for segment in derivative.segments) > 1.499 * simulation.width
        assert set(simulation.truth[derivative.pixels]) == set(pair)


def test_a_deletion_is_clearly_shorter_than_its_homologue():
    simulation = simulate_spread(karyotype="46,XX,del(5)", conditions=QUICK)

    short, normal = sorted(each.length for each in simulation.chromosomes if origins(each) == ((5,), (5,)))
    assert short < 0.7 * normal


def test_a_ring_closes_around_a_hole():
    simulation = simulate_spread(karyotype="46,XX,r(3)", conditions=IDEAL)

    (ring,) = (each for each in simulation.chromosomes if each.ring)
    assert ring.axis[0] == pytest.approx(ring.axis[-1])
    assert simulation.truth[tuple(ring.axis.mean(axis=0).round().astype(int))] == 0


def test_a_marker_is_unpainted_and_a_fragment_is_acentric_and_not_counted():
    simulation = simulate_spread(karyotype="47,XX,+mar,+ace", conditions=IDEAL)

    *normal, marker, fragment = simulation.chromosomes
    assert (len(normal), len(marker.centromeres), len(fragment.centromeres)) == (46, 1, 0)
    brightest = simulation.spread.paints.max(axis=0)
    assert brightest[marker.pixels].mean() < 0.4 * brightest[fragment.pixels].mean()


def test_listed_pieces_have_exactly_the_length_asked_for():
    listed = [
        "4",
        [("4", 0, 0.8), ("9", 0.5, 1)],
        [("4", 0, 0.4), ("9", 0.75, 1)],
        [Piece("9", 1, 0.8, widths=1), Piece("4", 1, 0)],
        Blueprint([Piece("2")], ring=True),
    ]
    simulation = simulate_spread(karyotype=listed, conditions=IDEAL)

    normal, long, short, upside_down, ring = simulation.chromosomes
    assert [segment.label for segment in normal.segments] == [4]
    assert np.array(long.segments) == pytest.approx(np.array(short.segments) * [1, 2])
    assert upside_down.segments[1] == pytest.approx((9, simulation.width))
    assert ring.ring


@pytest.mark.parametrize(
    ("karyotype", "message"),
    [
        ("46,XY,+21", "adds up to 47 chromosomes, not 46"),
        ("46,XX,dic(7;9)", "adds up to 45 chromosomes, not 46"),
        ("69,XXY,+8", "adds up to 70 chromosomes, not 69"),
        ("43,XY,-7,-7,-7", "more copies of chromosome 7"),
        ("XY", "must start with the number"),
        ("47,XY,+23", "'\\+23'"),
        ("47,XY,+?13", "'\\+\\?13'"),
        ("46,XY,t(9)", "not a finding"),
        ("46,XY,der(4)t(9;22)", "Cannot simulate"),
        ([], "at least one chromosome"),
        ([[]], "at least one piece"),
        (["25"], "no chromosome '25'"),
        ([[("1", 0.5, 0.5)]], "needs a length"),
        ([[("1", 0, 1.2)]], "between 0 and 1"),
    ],
)
def test_an_impossible_cell_is_refused(karyotype, message):
    with pytest.raises(InputError, match=message):
        simulate_spread(karyotype=karyotype)


@given(changes=st.dictionaries(st.sampled_from(NAMES[:22]), st.integers(-2, 2)), ploidy=st.integers(2, 4))
def test_gains_and_losses_are_read_against_the_ploidy(changes, ploidy):
    findings = [f"{'+' if by > 0 else '-'}{name}" for name, by in changes.items() for _ in range(abs(by))]
    count = 23 * ploidy + sum(changes.values())

    normal, _ = parse_karyotype(",".join([str(count), "X" * ploidy, *findings]), NAMES)

    assert Counter(normal) == Counter({name: ploidy + changes.get(name, 0) for name in NAMES[:23]})

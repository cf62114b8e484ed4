from dataclasses import replace

import numpy as np
import pytest

from napari_mfish.karyotype.case import Aberrations, Case
from napari_mfish.karyotype.chromosome import Chromosome, Segment
from napari_mfish.karyotype.findings import Cell
from napari_mfish.spread.genome import HUMAN
from napari_mfish.spread.segments import UNRESOLVED


def chromosome(*origins, confidence=0.99, centromeres=(0.1,), **more):
    share = 1 / len(origins)
    segments = tuple(
        Segment(label, i * share, (i + 1) * share, confidence) for i, label in enumerate(origins)
    )
    return Chromosome(
        np.zeros((1, 2), int), np.zeros((2, 2)), np.zeros((2, 5)), segments, centromeres, confidence, **more
    )


def male(*added, without=()):
    labels = [*range(1, 23), *range(1, 23), 23, 24]
    for label in without:
        labels.remove(label)
    return Cell((*map(chromosome, labels), *added), HUMAN)


def case(*cells, **options):
    return Case({f"cell {number}": cell for number, cell in enumerate(cells)}, **options)


NORMAL = male()
PHILADELPHIA = male(chromosome(9, 22), chromosome(22, 9), without=[9, 22])
MONOSOMY = male(without=[7])


@pytest.mark.parametrize(
    ("cell", "iscn"),
    [
        (male(chromosome(13, confidence=0.6)), "47,XY,+?13"),
        (male(chromosome(5, centromeres=())), "46,XY,+ace"),
        (male(chromosome(11, 8, 11), chromosome(8, shortened=0.9), without=[8, 11]), "46,XY,ins(11;8)"),
        (male(chromosome(9, 22, 5), without=[9]), "46,XY,der(9)t(5;22)t(9;22)"),
        (male(chromosome(23, 4), without=[23]), "46,Y,der(X)t(X;4)"),
        (
            male(chromosome(9, 22), chromosome(22, 9), chromosome(22, 9), without=[9, 22]),
            "47,XY,t(9;22),+der(22)t(9;22)",
        ),
        (male(without=[1, 1, 24]), "43,X,-1,-1"),
    ],
)
def test_chromosomes_add_up_to_a_karyotype(cell, iscn):
    assert str(cell.karyotype) == iscn


def test_a_finding_points_to_its_chromosomes():
    (finding,) = PHILADELPHIA.findings
    assert [PHILADELPHIA.chromosomes[index].origins for index in finding.chromosomes] == [(9, 22), (22, 9)]


def test_only_a_clear_normal_cell_needs_no_review():
    assert not NORMAL.review_reasons
    for cell in (
        MONOSOMY,
        male(without=[24]),
        male(chromosome(3, confidence=0.3), without=[3]),
        male(chromosome(3, at_edge=True), without=[3]),
    ):
        assert cell.review_reasons


@pytest.mark.parametrize(
    ("cells", "iscn"),
    [
        ([NORMAL] * 2 + [PHILADELPHIA] * 18, "46,XY,t(9;22)[18]/46,XY[2]"),
        ([NORMAL] * 9 + [PHILADELPHIA], "46,XY[10]"),
        ([NORMAL] * 8 + [MONOSOMY] * 2, "46,XY[10]"),
        ([NORMAL] * 7 + [MONOSOMY] * 3, "45,XY,-7[3]/46,XY[7]"),
        ([male(chromosome(8))] * 2 + [PHILADELPHIA] * 3, "46,XY,t(9;22)[3]/47,XY,+8[2]"),
        ([NORMAL] * 5 + [male(without=[24])] * 4, "45,X,-Y[4]/46,XY[5]"),
        ([male(without=[24])] * 4, "45,X[4]"),
        ([male(chromosome(23))] * 3 + [NORMAL] * 5, "47,XY,+X[3]/46,XY[5]"),
        (
            [
                PHILADELPHIA,
                *(male(*PHILADELPHIA.chromosomes[-2:], without=[9, 22, 7, *lost]) for lost in ([], [], [3])),
            ],
            "44~46,XY,-7,t(9;22)[cp4]",
        ),
    ],
)
def test_clones_follow_the_rules(cells, iscn):
    assert case(*cells).iscn == iscn


def test_too_few_cells_for_a_clone_never_hide_a_finding():
    assert case(PHILADELPHIA).iscn == "46,XY,t(9;22)[1]"
    assert "t(9;22)" in case(NORMAL, PHILADELPHIA).warning
    assert case(*[NORMAL] * 9, PHILADELPHIA).warning == case(NORMAL, NORMAL).warning == ""


def test_an_excluded_cell_counts_for_nothing():
    assert case(NORMAL, PHILADELPHIA, PHILADELPHIA, excluded=frozenset(["cell 2"])).iscn == "46,XY[2]"


def test_a_doubtful_segment_is_a_finding_only_when_it_recurs():
    hint = male(replace(chromosome(4), suspected=(Segment(12, 0.9, 1, 0.3),)), without=[4])
    assert str(hint.karyotype) == "46,XY"
    assert case(hint, hint, *[NORMAL] * 10).recurrences == ()
    pooled = case(*[hint] * 10, NORMAL, NORMAL)
    (recurrence,) = pooled.recurrences
    assert (recurrence.clonal, len(recurrence.cells)) == (True, 10)
    assert pooled.iscn == "46,XY,der(4)t(4;12)[10]/46,XY[2]"


def test_aberrations_are_counted_as_radiation_biologists_do():
    three_way = male(chromosome(1, 2), chromosome(2, 3), chromosome(3, 1), without=[1, 2, 3])
    dicentric = male(
        chromosome(7, 9, centromeres=(0.2, 0.8)), chromosome(7, 9, centromeres=()), without=[7, 9]
    )
    counts = case(NORMAL, MONOSOMY, PHILADELPHIA, three_way, dicentric).aberrations
    assert counts == Aberrations(
        cells=5, aberrant_cells=3, exchanges=3, complex_exchanges=1, dicentrics=1, rings=0, fragments=1
    )
    assert counts.exchanges_per_cell == 0.6


def short_tip(host, guest):
    return chromosome(host, suspected=(Segment(guest, 0.9, 1, UNRESOLVED),))


def test_tips_that_are_too_short_to_call_are_no_clone_but_are_named():
    one_tip, both = (
        male(short_tip(18, 20), without=[18]),
        male(short_tip(18, 20), short_tip(20, 18), without=[18, 20]),
    )
    assert (str(both.karyotype), one_tip.review_reasons) == ("46,XY", ())
    assert "t(18;20)" in both.review_reasons[0]
    carrier = case(both, *[one_tip] * 4, *[NORMAL] * 5)
    assert carrier.iscn == "46,XY[10]"
    assert carrier.warning.startswith("t(18;20) is suspected in 5 cells")
    assert case(one_tip, *[NORMAL] * 9).warning == ""

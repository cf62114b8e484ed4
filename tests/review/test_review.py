from dataclasses import replace

import numpy as np
import pytest

from napari_mfish import InputError, Settings, analyse
from napari_mfish.karyotype.case import Case
from napari_mfish.karyotype.chromosome import Segment
from napari_mfish.review import classes, outlines, queue, strokes
from napari_mfish.review.changes import carry_over
from napari_mfish.review.places import among, without
from napari_mfish.review.rereading import Reader
from napari_mfish.samples.spread import Conditions, simulate_spread


def of_class(result, label):
    return [c for c in result.chromosomes if c.origins == (label,)]


def plain(result):
    return result.iscn.replace("?", "")


def doubt(result, text):
    return next(d for d in queue.doubts_of(result) if text in d.text.replace("?", ""))


def swapped(result, old, new):
    return replace(result, chromosomes=tuple(new if c is old else c for c in result.chromosomes))


def test_two_chromosomes_taken_for_one_are_split_and_named(sample_result):
    (six, eight), *_ = (
        (a, b)
        for a in sample_result.chromosomes
        for b in sample_result.chromosomes
        if (a.origins, b.origins) == ((9,), (8,)) and np.hypot(*(a.axis[:, None] - b.axis).T).min() < 6
    )
    joined = outlines.join(sample_result, [six, eight])
    assert plain(joined).startswith("45,")
    tip = min(six.axis[[0, -1]], key=lambda point: np.hypot(*(eight.axis - point).T).min())
    along = six.axis[-1] - six.axis[0]
    side = 10 * along[::-1] * [1, -1] / np.hypot(*along)
    parted = outlines.split(joined, np.array([tip - side, tip + side]))
    assert plain(parted) == "46,XY,t(9;22)"
    assert not any(c.confirmed for c in parted.chromosomes)


def test_arms_that_were_paired_wrongly_at_a_crossing_are_mended_by_one_line():
    conditions = Conditions(crossings=3, side_by_side=0, t_shaped=0, end_to_end=0, debris=0)
    right = analyse(simulate_spread(seed=5, conditions=conditions).spread)
    a, b = max(
        (
            (a, b)
            for a in right.chromosomes
            for b in right.chromosomes
            if a.label < b.label and among(a.pixels, b.pixels).any()
        ),
        key=lambda pair: min(pair[0].length, pair[1].length),
    )
    middle = a.pixels[among(a.pixels, b.pixels)].mean(axis=0)[None]
    early = [c.pixels[c.pixel_shares < c.shares_of(middle)[0]] for c in (a, b)]
    late = [without(c.pixels, part) for c, part in zip((a, b), early, strict=True)]
    mixed = [
        Reader(right).read(np.unique(np.concatenate(pair), axis=0), [a, b])
        for pair in zip(early, late[::-1], strict=True)
    ]
    wrong = swapped(swapped(right, a, mixed[0]), b, mixed[1])
    assert plain(wrong) != plain(right)
    mended = outlines.trace(wrong, a.axis)
    assert plain(mended) == plain(right)
    assert (mended.labels == right.labels)[right.labels > 0].mean() > 0.99


def test_a_stroke_from_a_chromosome_extends_it_and_one_apart_is_a_new_one(sample_result):
    seven, labels = of_class(sample_result, 7)[0], sample_result.labels.copy()
    y, x = seven.axis[-1].round().astype(int)
    labels[y - 8 : y + 8, x - 8 : x + 8] = 7
    assert plain(longer := strokes.repaint(sample_result, labels)) == "46,XY,t(9;22)"
    labels[5:30, 5:17] = 21
    assert plain(strokes.repaint(longer, labels)) == "47,XY,t(9;22),+21"
    labels[0, 0] = 99
    with pytest.raises(InputError, match="label 99"):
        strokes.repaint(sample_result, labels)


def test_filling_the_background_is_refused(sample_result):
    with pytest.raises(InputError, match="fill the background"):
        strokes.repaint(sample_result, np.where(sample_result.labels, sample_result.labels, 5))


def test_a_loss_is_accepted_or_rejected(sample_result):
    unsure = swapped(sample_result, first := sample_result.chromosomes[0], replace(first, confidence=0.5))
    lacking = classes.delete(unsure, of_class(unsure, 7)[0])
    assert lacking.iscn == "45,XY,-?7,t(9;22)"
    assert queue.accept(lacking, doubt(lacking, "-7")).iscn == "45,XY,-7,t(9;22)"
    assert queue.reject(lacking, doubt(lacking, "-7")).iscn == "46,XY,t(9;22)"


def test_a_loss_points_to_where_its_colour_hides(sample_result):
    hidden = of_class(sample_result, 7)[0]
    wrong = classes.reassign(sample_result, hidden, 12)
    patch = queue.patch_of(wrong, doubt(wrong, "-7"))
    assert among(patch, hidden.pixels).mean() > 0.95
    assert plain(outlines.carve(wrong, patch, 7)) == "46,XY,t(9;22)"


def test_accepting_everything_changes_nothing_but_the_doubt(sample_result):
    seven, debris = of_class(sample_result, 7)[0], of_class(sample_result, 20)[0]
    result = swapped(
        sample_result, seven, replace(seven, suspected=(Segment(3, 0.8, 1, 0.4),), confidence=0.6)
    )
    result = replace(
        result, chromosomes=tuple(c for c in result.chromosomes if c is not debris), left_out=(debris.pixels,)
    )
    assert plain(queue.reject(result, doubt(result, "Suspected"))) == "45,XY,der(7)t(3;7),t(9;22),-20"
    assert plain(queue.reject(result, doubt(result, "debris"))) == "46,XY,t(9;22)"
    confidences = [d.confidence for d in queue.doubts_of(result)]
    assert confidences == pytest.approx(sorted(confidences))
    while doubts := queue.doubts_of(result):
        result = queue.accept(result, doubts[0])
    assert result.iscn == "45,XY,t(9;22),-20"


def test_no_rerun_overwrites_a_correction(sample, sample_result):
    result = classes.delete(sample_result, of_class(sample_result, 7)[0])
    result = classes.reassign(result, of_class(result, 3)[0], 12, 0.7, 1)
    iscn, labels = plain(result), result.labels
    for settings in (Settings(solver="somp"), Settings(paper=True), Settings(tidy=False), Settings()):
        result = carry_over(result, analyse(sample.spread, settings))
        assert np.array_equal(result.labels[result.settled], labels[result.settled])
    assert (plain(result), result.settled.sum() > 1000) == (iscn, True)
    reviewed = carry_over(result.with_review(reviewed=True), analyse(sample.spread, Settings(solver="fcm")))
    assert np.array_equal(reviewed.labels, result.labels)


def test_a_case_takes_breakpoints_from_typed_karyotypes(sample_result):
    cells = dict.fromkeys("ab", sample_result.cell)
    assert Case(cells, typed={"a": "46, XY, t(9;22)(q34;q11)"}).iscn == "46,XY,t(9;22)(q34;q11)[2]"

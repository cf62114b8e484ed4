from dataclasses import replace

import numpy as np
import pytest

from napari_mfish import analyse
from napari_mfish.karyotype.karyogram import draw_karyogram
from napari_mfish.karyotype.tiles import STYLES
from napari_mfish.spread.palette import PSEUDOCOLOURS


def counterparts(simulation, cell):
    """Each true chromosome, with the found one that shares most of its pixels."""
    for true in simulation.chromosomes:
        image = np.zeros(simulation.truth.shape, bool)
        image[true.pixels] = True
        yield true, max(cell.chromosomes, key=lambda found: image[tuple(found.pixels.T)].sum())


def test_touching_and_crossing_chromosomes_are_each_found_whole(sample, sample_result):
    pairs = list(counterparts(sample, sample_result.cell))
    assert len({found for _, found in pairs}) == 46
    for true, found in pairs:
        assert found.length == pytest.approx(true.length, rel=0.15, abs=6)
        assert set(found.origins) == {segment.label for segment in true.segments}
    layers = np.zeros(sample.truth.shape, int)
    for found in sample_result.cell.chromosomes:
        layers[tuple(found.pixels.T)] += 1
    assert np.array_equal(layers > 1, sample_result.labels == 255)


def test_centromeres_are_found_and_the_short_arm_comes_first(sample, sample_result):
    near = []
    for true, found in counterparts(sample, sample_result.cell):
        (share,) = found.centromeres
        assert share <= 0.5
        near.append(
            np.hypot(*(found.axis[int(share * len(found.axis))] - true.centromeres[0])) < 0.6 * sample.width
        )
    assert np.mean(near) > 0.85


def test_a_chromosome_cut_by_the_edge_is_flagged_and_no_deletion(sample):
    edge = np.nonzero(sample.truth)[1].max() - 12
    cut = replace(sample.spread, dapi=sample.spread.dapi[:, :edge], paints=sample.spread.paints[:, :, :edge])
    result = analyse(cut)
    assert any("edge" in reason for reason in result.review_reasons)
    assert "del" not in result.iscn


@pytest.mark.parametrize("straighten", [False, True])
def test_the_karyogram_has_the_classes_in_their_rows(sample_result, straighten):
    picture = draw_karyogram(
        sample_result.cell, sample_result.spread, sample_result.shifts, straighten=straighten
    ).astype(float)
    hue = picture / np.maximum(picture.max(axis=2, keepdims=True), 100)

    def middle(label):
        colour = PSEUDOCOLOURS[label] / PSEUDOCOLOURS[label].max()
        return np.median(np.argwhere(np.abs(hue - colour).max(axis=2) < 0.02), axis=0)

    assert np.all(np.diff([middle(label)[0] for label in (1, 6, 13, 19)]) > 50)
    assert np.all(np.diff([middle(label)[1] for label in (1, 2, 3, 4, 5)]) > 50)


def test_the_styles_differ_and_inverted_dapi_is_on_white(sample_result):
    pictures = {
        style: draw_karyogram(sample_result.cell, sample_result.spread, sample_result.shifts, style=style)
        for style in STYLES
    }
    assert [picture[0, 0].tolist() for picture in pictures.values()] == [
        [0, 0, 0],
        [0, 0, 0],
        [255, 255, 255],
    ]
    assert not np.array_equal(pictures["pseudocolour"], pictures["fluors"])

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from napari_mfish.samples.spread import IDEAL, Conditions, simulate_spread
from napari_mfish.spread.axis import trace_axis
from napari_mfish.spread.correction import correct_planes
from napari_mfish.spread.counterstain import evident_dapi
from napari_mfish.spread.homologues import class_probabilities
from napari_mfish.spread.kit_table import built_in_kits
from napari_mfish.spread.scale import resize_labels


def test_shifts_are_measured_to_a_fraction_of_a_pixel():
    simulation = simulate_spread(seed=1, conditions=Conditions(shift=10))
    assert np.abs(correct_planes(simulation.spread).shifts - simulation.shifts).max() < 0.4


def test_a_fluor_that_stains_only_rims_is_not_taken_for_a_shifted_one():
    spread = simulate_spread(seed=1, conditions=IDEAL).spread
    paints = spread.paints.copy()
    paints[0] = cv2.morphologyEx(paints[0], cv2.MORPH_GRADIENT, np.ones((5, 5)))
    assert np.abs(correct_planes(replace(spread, paints=paints)).shifts[0]).max() < 0.5


def test_a_nudged_shift_replaces_the_measured_one(sample):
    measured = correct_planes(sample.spread)
    nudged = correct_planes(sample.spread, shifts={"Far Red": (5.0, -4.0)})
    assert nudged.shifts.tolist() == [*measured.shifts[:-1].tolist(), [5, -4]]
    assert not np.allclose(nudged.mixed[-1], measured.mixed[-1])


def test_bleed_through_and_background_are_taken_out():
    simulation = simulate_spread(
        seed=2, conditions=replace(IDEAL, bleed_through=0.5, unevenness=0.5, noise=1)
    )
    planes = correct_planes(simulation.spread)
    truth = resize_labels(simulation.truth, planes.shape)
    unpainted = ~built_in_kits()["Vysis"].codes

    def stray_light(paints):
        return np.abs([paints[:, truth == label].mean(axis=1) for label in range(1, 25)])[unpainted].mean()

    assert stray_light(planes.paints) < 0.4 * stray_light(planes.mixed)
    assert np.abs(np.median(planes.mixed[:, truth == 0], axis=1)).max() < 0.05


def test_specks_are_removed(sample):
    paints = sample.spread.paints.astype(np.uint16)
    paints[0, 20:23, 20:23] = 2000
    assert correct_planes(replace(sample.spread, paints=paints)).mixed[0, :40, :40].max() < 1.5


def test_dapi_is_told_from_the_paints_and_only_if_it_is_there(sample):
    assert evident_dapi([*sample.spread.paints[:2], sample.spread.dapi, *sample.spread.paints[2:]]) == 2
    assert evident_dapi(list(sample.spread.paints)) is None


@given(st.floats(0, 6.3), st.floats(0.1, 3), st.integers(50, 110))
def test_the_axis_follows_a_bent_chromosome(turn, bend, length):
    angles = turn + np.linspace(0, bend, length)
    middle = 150 + np.stack([np.sin(angles), np.cos(angles)], axis=1).cumsum(axis=0)
    shape = cv2.polylines(
        np.zeros((300, 300), np.uint8), [middle[:, ::-1].round().astype(np.int32)], False, 1, 9
    )
    axis = trace_axis(np.argwhere(shape))
    assert axis.length == pytest.approx(length + 10, abs=5)
    assert np.linalg.norm(middle[:, None] - axis.points, axis=2).min(axis=1).max() < 2.5


@pytest.mark.parametrize(("lead", "called"), [(1, 7), (12, 6)])
def test_the_rest_of_the_cell_tips_a_doubtful_call_but_not_a_plain_one(lead, called):
    kinds = [*range(22), *range(22), 22, 23]
    likelihoods = np.where(np.eye(24)[kinds], 0, -15.0)
    likelihoods[7, [6, 7]] = 0, -lead
    assert class_probabilities(likelihoods, np.full(46, 10.0))[7].argmax() == called


def test_a_bright_nucleus_does_not_dim_the_chromosomes_beside_it():
    simulation = simulate_spread(seed=1, conditions=IDEAL)
    spread, (rows, columns) = simulation.spread, np.nonzero(simulation.truth)
    y, x = int(rows[columns.argmax()]), int(columns.max())
    dapi = np.pad(spread.dapi.astype(np.float32), ((0, 0), (0, 80)), mode="edge")
    nucleus = cv2.GaussianBlur(cv2.circle(np.zeros_like(dapi), (x + 28, y), 18, 1, -1), (0, 0), 2)
    spread = replace(spread, paints=np.pad(spread.paints, ((0, 0), (0, 0), (0, 80)), mode="edge"))
    beside = np.zeros(dapi.shape, np.uint8)
    beside[rows, columns] = np.hypot(rows - y, columns - x) < 15

    def brightness(plane):
        planes = correct_planes(replace(spread, dapi=plane))
        return planes.dapi[resize_labels(beside, planes.shape) > 0].mean()

    assert brightness(dapi + 3 * np.ptp(dapi) * nucleus) > 0.8 * brightness(dapi)


@pytest.mark.parametrize("gap", [10, 18, 26])
def test_the_axis_runs_straight_across_a_crossing(gap):
    shape = np.zeros((40, 100), np.uint8)
    cv2.line(shape, (10, 20), (32, 20), 1, 12)
    cv2.circle(shape, (44 + gap, 20), 6, 1, -1)
    shape[10:14, 36:39] = 1
    axis = trace_axis(np.argwhere(shape))
    assert np.abs(axis.points[:, 0] - 20).max() < 3
    assert axis.length == pytest.approx(46 + gap, abs=4)


@given(st.floats(0, np.pi), st.integers(40, 130), st.floats(0, 1))
def test_the_axis_of_a_rod_never_doubles_back(angle, length, first):
    shape, half = np.zeros((160, 160), np.uint8), length / 2 * np.array([np.cos(angle), np.sin(angle)])
    cv2.line(shape, *((80 + side * half).round().astype(int).tolist() for side in (-1, 1)), 1, 9)
    pixels = np.argwhere(shape)
    axis = trace_axis(np.roll(pixels, int(first * len(pixels)), axis=0))
    assert axis.length == pytest.approx(length + 10, abs=4)

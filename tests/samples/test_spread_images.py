"""The simulated planes show what the truth says, with the faults that were asked for."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from skimage.registration import phase_cross_correlation

from napari_mfish.errors import InputError
from napari_mfish.samples.spread import IDEAL, Conditions, simulate_spread
from napari_mfish.spread.genome import HUMAN, OVERLAP
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.kit_table import built_in_kits

SEEDS = st.integers(0, 10**6)


def invented_kit(autosomes, paints):
    codes = sorted(product([False, True], repeat=paints), key=sum)[1 : autosomes + 3]
    return Kit("Invented", tuple(f"Fluor {number}" for number in range(paints)), np.array(codes))


def with_only(**faults):
    return simulate_spread(conditions=replace(IDEAL, **faults))


def count_objects(mask):
    return ndimage.label(mask, np.ones((3, 3)))[1]


def along_axis(plane, chromosome):
    return ndimage.map_coordinates(plane.astype(float), chromosome.axis.T, order=1)


@pytest.fixture(scope="module")
def ideal():
    return with_only()


def test_the_default_is_an_8_bit_vysis_spread_that_follows_from_its_seed():
    first, again, other = (simulate_spread(seed=seed) for seed in (3, 3, 4))

    assert first.spread.fluors == built_in_kits()["Vysis"].fluors
    assert first.spread.shape == first.truth.shape == (517, 645)
    assert first.spread.dapi.dtype == first.spread.paints.dtype == first.truth.dtype == np.uint8
    assert set(np.unique(first.truth)) == {*range(25), OVERLAP}
    assert np.array_equal(first.spread.paints, again.spread.paints)
    assert not np.array_equal(first.truth, other.truth)


@pytest.mark.parametrize(
    "kit", [*built_in_kits().values(), invented_kit(22, 7), invented_kit(19, 5), invented_kit(38, 6)]
)
def test_every_chromosome_shows_its_kits_code(kit):
    simulation = simulate_spread(kit, f"{2 * len(kit.codes) - 2},XY", conditions=IDEAL)

    pixels = [simulation.truth == chromosome.label for chromosome in kit.chromosomes]
    levels = np.array([simulation.spread.paints[:, own].mean(axis=1) for own in pixels])
    for level, painted in zip(levels.T, kit.codes.T, strict=True):
        assert level[painted].min() > 1.3 * level[~painted].max()


@settings(max_examples=15)
@given(seed=SEEDS, contacts=st.tuples(*[st.integers(0, 4)] * 4))
def test_only_the_chromosomes_asked_for_touch_and_cross(seed, contacts):
    counts = dict(zip(["side_by_side", "t_shaped", "end_to_end", "crossings"], contacts, strict=True))
    simulation = simulate_spread(seed=seed, conditions=replace(IDEAL, **counts))

    assert count_objects(simulation.truth) == 46 - sum(contacts)
    owners = np.zeros(simulation.truth.shape, int)
    for chromosome in simulation.chromosomes:
        owners[chromosome.pixels] += 1
    assert np.array_equal(owners, (simulation.truth > 0) * 1 + (simulation.truth == OVERLAP))
    crossed = [OVERLAP in simulation.truth[chromosome.pixels] for chromosome in simulation.chromosomes]
    assert sum(crossed) == 2 * counts["crossings"]


@pytest.mark.parametrize(("contact", "tips"), [("side_by_side", 0), ("t_shaped", 1), ("end_to_end", 2)])
def test_each_kind_of_contact_has_its_shape(contact, tips):
    def tips_touching(seed):
        conditions = replace(IDEAL, condensation=0.3, scale=0.25, **{contact: 1})
        simulation = simulate_spread(karyotype=["1", "2"], seed=seed, conditions=conditions)
        one, other = (chromosome.axis for chromosome in simulation.chromosomes)
        distances = np.linalg.norm(one[:, None] - other, axis=2)
        if np.median(distances.min(axis=0)) < 1.7 * simulation.width:
            return 0
        nearest = np.array(np.unravel_index(distances.argmin(), distances.shape)) / distances.shape
        return np.sum(abs(nearest - 0.5) > 0.45)

    assert np.median([tips_touching(seed) for seed in range(7)]) == tips


def test_contacts_can_pile_up_in_larger_clusters():
    simulation = with_only(side_by_side=3, t_shaped=3, crossings=2, cluster_size=5)

    objects, _ = ndimage.label(simulation.truth, np.ones((3, 3)))
    members = np.bincount([objects[chromosome.pixels][0] for chromosome in simulation.chromosomes])
    assert sorted(members[members > 1]) == [5, 5]


def test_lengths_and_centromeres_are_the_genomes(ideal):
    classes = [HUMAN[chromosome.segments[0].label - 1] for chromosome in ideal.chromosomes]

    areas = [len(chromosome.pixels[0]) for chromosome in ideal.chromosomes]
    assert np.corrcoef(areas, [known.length for known in classes])[0, 1] > 0.97
    for chromosome, known in zip(ideal.chromosomes, classes, strict=True):
        steps = np.linalg.norm(np.diff(chromosome.axis, axis=0), axis=1)
        assert steps.sum() == pytest.approx(chromosome.length)
        centromere = np.linalg.norm(chromosome.axis - chromosome.centromeres[0], axis=1).argmin()
        assert centromere / len(steps) == pytest.approx(known.short_arm, abs=0.02)


def test_a_centromere_is_narrow_and_takes_little_paint(ideal):
    chromosome = next(each for each in ideal.chromosomes if each.segments[0].label == 2)

    centromere = round(HUMAN[1].short_arm * len(chromosome.axis))
    for plane in (ndimage.distance_transform_edt(ideal.truth), ideal.spread.paints.max(axis=0)):
        profile = along_axis(plane, chromosome)
        assert profile[centromere] < 0.85 * np.median(profile)


def test_mouse_chromosomes_start_with_a_bright_centromere():
    conditions = replace(IDEAL, condensation=0)
    simulation = simulate_spread(invented_kit(19, 5), "40,XX", conditions=conditions)

    for chromosome in simulation.chromosomes:
        assert np.linalg.norm(chromosome.centromeres[0] - chromosome.axis[0]) < simulation.width / 2
        assert along_axis(simulation.spread.dapi, chromosome).argmax() < len(chromosome.axis) / 3


def test_fluors_add_up_at_a_crossing():
    simulation = simulate_spread(karyotype=["2", "3"], conditions=replace(IDEAL, crossings=1))

    crossing, two, three = (
        simulation.spread.paints[:, simulation.truth == label].mean(axis=1) for label in (OVERLAP, 2, 3)
    )
    assert (crossing > 0.7 * np.maximum(two, three)).all()


def test_a_seed_gives_the_same_cell_at_any_scale():
    coarse, fine = (simulate_spread(conditions=Conditions(scale=scale)) for scale in (1, 3))

    assert np.mean(fine.truth[1::3, 1::3] == coarse.truth) > 0.9999
    assert fine.shifts == pytest.approx(3 * coarse.shifts)
    for small, large in zip(coarse.spread.paints, fine.spread.paints, strict=True):
        assert np.corrcoef(small.ravel(), large[1::3, 1::3].ravel())[0, 1] > 0.99


def test_the_frame_grows_for_a_triploid_cell(ideal):
    assert simulate_spread(karyotype="69,XXY", conditions=IDEAL).truth.size > 1.25 * ideal.truth.size


def test_the_planes_move_by_the_reported_shifts(ideal):
    shifted = with_only(shift=6)

    assert 3 < np.abs(shifted.shifts).max() <= 6
    for still, moved, shift in zip(ideal.spread.paints, shifted.spread.paints, shifted.shifts, strict=True):
        measured, *_ = phase_cross_correlation(moved, still, upsample_factor=20, normalization=None)
        assert measured == pytest.approx(shift, abs=0.15)


@pytest.mark.parametrize("fault", ["nuclei", "debris"])
def test_nuclei_and_debris_lie_clear_of_the_chromosomes(ideal, fault):
    added = with_only(**{fault: 3}).spread.dapi.astype(int) - ideal.spread.dapi > 25

    assert count_objects(added) == 3
    assert not ideal.truth[added].any()


def test_specks_sit_in_single_planes(ideal):
    added = with_only(specks=2).spread.paints.astype(int) - ideal.spread.paints > 15

    assert [count_objects(plane) for plane in added] == [2] * 5
    assert added.sum(axis=0).max() == 1


def test_a_fluor_bleeds_into_the_next_plane_only(ideal):
    # Vysis paints chromosome 3 with the first fluor alone.
    added = (with_only(bleed_through=0.5).spread.paints * 1.0 - ideal.spread.paints)[:, ideal.truth == 3]

    assert added[1].mean() > 2 * added[3].mean()


def test_unevenness_is_smooth_and_noise_is_not(ideal):
    empty = ndimage.distance_transform_edt(ideal.truth == 0) > 40
    flat, uneven, noisy = (
        each.spread.paints[0].astype(float) for each in (ideal, with_only(unevenness=0.3), with_only(noise=1))
    )

    assert np.ptp(flat[empty]) <= 1 < 20 < np.ptp(uneven[empty])
    assert ndimage.laplace(uneven)[empty].std() < 2 < ndimage.laplace(noisy)[empty].std()


def test_paint_levels_vary_between_chromosomes(ideal):
    painted = np.flatnonzero(built_in_kits()["Vysis"].codes[:, 0]) + 1
    even, varied = (
        ndimage.median(each.spread.paints[0], each.truth, painted)
        for each in (ideal, with_only(paint_variation=0.4))
    )

    assert 0.15 < np.log(varied / even).std() < 0.7


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({"scale": 0}, "scale must be at least"),
        ({"nuclei": -1}, "nuclei must be at least 0"),
        ({"condensation": 2}, "at most 1"),
        ({"crossings": 24}, "46 chromosomes are too few"),
    ],
)
def test_impossible_conditions_are_refused(faults, message):
    with pytest.raises(InputError, match=message):
        with_only(**faults)

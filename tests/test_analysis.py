import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from napari_mfish import InputError, Settings, analyse, read_labels, read_spread, sparse
from napari_mfish.comparison.scores import correct_ratio
from napari_mfish.runtime import limit_threads
from napari_mfish.samples.spread import Conditions, Piece, simulate_spread
from napari_mfish.settings import SOLVERS
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.kit_table import built_in_kits, write_kit
from napari_mfish.spread.training import draw_training


def agreement(labels, truth):
    """The share of right labels where both have a chromosome."""
    return correct_ratio(labels, truth * (labels > 0))


def test_the_sample_is_karyotyped_with_no_help(sample, sample_result):
    assert sample_result.iscn == "46,XY,t(9;22)"
    assert sample_result.kit.name == "Vysis"
    assert sample_result.labels.dtype == np.uint8
    assert agreement(sample_result.labels, sample.truth) > 0.97
    found, true = sample_result.labels > 0, sample.truth > 0
    assert 2 * (found & true).sum() / (found.sum() + true.sum()) > 0.88
    assert (sample_result.labels[sample.truth == 255] == 255).mean() > 0.5


def test_automatic_training_pixels_are_right(sample, sample_result):
    assert np.bincount(sample_result.training.ravel())[1:].max() == 20
    assert agreement(sample_result.training, sample.truth) > 0.97


@pytest.mark.parametrize("name", ["ASI", "PSI"])
def test_the_kit_is_recognised_even_from_unnamed_channels(name):
    spread = simulate_spread(built_in_kits()[name], seed=5).spread
    result = analyse(replace(spread, fluors=tuple(f"Channel {n}" for n in range(2, 7))))
    assert (result.kit.name, result.problems) == (name, ())


@pytest.mark.parametrize(("classes", "paints"), [(24, 7), (21, 5), (40, 6)])
def test_a_new_kit_works_from_its_table_alone(tmp_path, classes, paints):
    codes = (np.arange(1, 2**paints)[:, None] >> np.arange(paints)) & 1
    codes = np.random.default_rng(0).permutation(codes[codes.sum(axis=1) <= 3])[:classes]
    kit = Kit("new", tuple(f"dye {n}" for n in range(paints)), codes)
    write_kit(kit, tmp_path / "new.csv")
    simulation = simulate_spread(kit, f"{2 * classes - 2},XY", seed=1)
    result = analyse(simulation.spread, Settings(kit=str(tmp_path / "new.csv")))
    assert result.problems == ()
    assert agreement(result.labels, simulation.truth) > 0.95


@pytest.mark.parametrize("solver", sparse.SOLVERS)
def test_any_solver_runs_on_the_automatic_pixels(sample, solver):
    assert solver in SOLVERS
    assert agreement(analyse(sample.spread, Settings(solver=solver)).labels, sample.truth) > 0.93


def test_the_papers_pipeline_prunes_and_gives_no_karyotype_and_a_female_no_y():
    simulation = simulate_spread(karyotype="46,XX", seed=2)
    training = draw_training(simulation.truth, 20, 0)
    result = analyse(simulation.spread, Settings(paper=True), training=training)
    assert agreement(result.labels, simulation.truth) > 0.7
    assert (result.iscn, result.shifts) == ("", {})
    assert 24 not in result.labels
    assert 0 < result.pruned.sum() < np.count_nonzero(training)
    assert not analyse(simulation.spread, Settings(paper=True, prune=False), training=training).pruned.any()


def test_training_pixels_stand_in_for_an_unknown_kit(sample):
    spread = replace(sample.spread, fluors=tuple("vwxyz"))
    with pytest.raises(InputError, match="Simulated spread: no kit has the fluors v, w"):
        analyse(spread)
    assert agreement(analyse(spread, training=draw_training(sample.truth, 20, 0)).labels, sample.truth) > 0.95


def test_the_users_pick_decides_its_chromosome(sample):
    chromosome = sample.chromosomes[0]
    picks = np.zeros_like(sample.truth)
    picks[tuple(chromosome.axis[len(chromosome.axis) // 4].round().astype(int))] = 7
    labels = analyse(sample.spread, picks=picks).labels
    assert np.bincount(labels[chromosome.pixels]).argmax() == 7


def test_a_region_confines_the_analysis_to_one_metaphase(sample):
    other = simulate_spread(karyotype="46,XX", seed=8, conditions=Conditions(shift=0)).spread
    own = simulate_spread(karyotype="47,XY,+21", seed=8, conditions=Conditions(shift=0)).spread
    both = replace(own, dapi=np.hstack([own.dapi, other.dapi]), paints=np.dstack([own.paints, other.paints]))
    region = np.zeros(both.shape, bool)
    region[:, : own.shape[1]] = True
    result = analyse(both, region=region)
    assert result.iscn.replace("?", "") == "47,XY,+21"
    assert not result.labels[~region].any()


def test_neither_resolution_nor_grey_scale_matters(sample, sample_result):
    fine = simulate_spread(karyotype="46,XY,t(9;22)", seed=3, conditions=Conditions(scale=3))
    result = analyse(fine.spread)
    assert result.iscn == sample_result.iscn
    assert agreement(result.labels, fine.truth) > agreement(sample_result.labels, sample.truth) - 0.01

    dapi, paints = (
        planes.astype(np.uint16) * 15 + 200 for planes in (sample.spread.dapi, sample.spread.paints)
    )
    deep = analyse(replace(sample.spread, dapi=dapi, paints=paints))
    assert (deep.labels == sample_result.labels).mean() > 0.9995


def test_a_segment_as_long_as_a_chromosome_is_wide_survives():
    hosts, donors = ["1", "2", "3", "4", "5", "6", "7", "8"], ["12", "16", "9", "20", "13", "X", "17", "11"]
    derivatives = [
        [Piece(host, 0, 0.85), Piece(donor, 0.8, 1, widths=1)]
        for host, donor in zip(hosts, donors, strict=True)
    ]
    survived = []
    for seed in range(3):
        normal = [*map(str, range(1, 23)), *map(str, range(9, 23)), "X", "Y"]
        simulation = simulate_spread(karyotype=[*normal, *derivatives], seed=seed)
        labels = analyse(simulation.spread).labels
        for chromosome in simulation.chromosomes[-len(hosts) :]:
            label = chromosome.segments[-1].label
            survived.append(
                (labels[chromosome.pixels][simulation.truth[chromosome.pixels] == label] == label).mean()
                > 0.5
            )
    assert np.mean(survived) > 0.9


def spoil(spread, fault):
    paints, rng = spread.paints.copy(), np.random.default_rng(0)
    if fault == "dead":
        paints[1] = rng.poisson(20, spread.shape)
    elif fault == "swapped":
        paints[[0, 3]] = paints[[3, 0]]
    elif fault == "poor":
        paints = (0.2 * paints + 0.8 * paints.mean(axis=0) + rng.normal(0, 25, paints.shape)).astype(
            np.float32
        )
    return replace(spread, paints=paints)


@pytest.mark.parametrize(
    ("fault", "kit", "statement"),
    [
        ("dead", None, "The Spectrum Green plane shows no painted chromosomes"),
        ("swapped", None, "Spectrum Aqua and Spectrum Red planes seem to be swapped"),
        ("poor", None, ""),
        (None, "PSI", "do not fit the PSI kit. They would fit Vysis"),
    ],
)
def test_what_does_not_fit_is_stated_and_gets_no_karyotype(fault, kit, statement):
    result = analyse(spoil(simulate_spread(seed=2).spread, fault), Settings(kit=kit))
    assert statement in result.problems[0]
    assert result.iscn == ""
    assert result.confidence.max() < 0.5


def test_a_spread_without_chromosomes_is_refused(sample):
    noise = np.random.default_rng(0).poisson(20, (6, 300, 300))
    with pytest.raises(InputError, match="the DAPI plane is blank"):
        analyse(replace(sample.spread, dapi=np.zeros_like(sample.spread.dapi)))
    with pytest.raises(InputError, match="no chromosomes were found"):
        analyse(replace(sample.spread, dapi=noise[0], paints=noise[1:]))


def test_a_mask_of_noise_is_refused_and_not_puzzled_over(sample):
    with pytest.raises(InputError, match="too many pieces"):
        analyse(sample.spread, mask=np.random.default_rng(0).random(sample.spread.shape) > 0.5)


def test_the_result_is_the_same_on_one_thread(sample, sample_result):
    with limit_threads(1):
        assert np.array_equal(analyse(sample.spread).labels, sample_result.labels)


@pytest.mark.parametrize(
    ("deleted", "share", "lost"), [("4", 0.45, "17"), ("13", 0.5, "21"), ("15", 0.5, "22")]
)
def test_a_deleted_chromosome_does_not_pass_for_a_lost_one_of_its_size(deleted, share, lost):
    names = [*map(str, range(1, 23))] * 2 + ["X", "Y"]
    names.remove(lost)
    result = analyse(simulate_spread(karyotype=[*names, [Piece(deleted, 0, share)]], seed=0).spread)
    assert f"-{lost}" in result.iscn.replace("?", "").split(",")


def test_the_public_api_loads_neither_napari_nor_qt():
    script = "import sys; from napari_mfish import *; print({'napari', 'qtpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("name", "iscn"),
    [
        ("V13__XY/V1302XY", "46,XY"),
        ("A01__XY/A0102XY", "46,XY"),
        ("P08__XY/P0802XY", "46,XY"),
        ("V24__52/V240452", "46,XX,t(4;9)"),
    ],
)
def test_real_spreads(real_data, name, iscn):
    result = analyse(read_spread(real_data / "adir" / f"{name}D.tif"))
    assert result.iscn == iscn
    assert agreement(result.labels, read_labels(real_data / "adir" / f"{name}K.tif")) > 0.94


def test_the_poorest_real_spreads_get_no_karyotype(real_data):
    files = sorted((real_data / "adir").glob("*EX/*D.tif"))
    assert [bool(analyse(read_spread(file)).problems) for file in files] == [True] * 6


def test_swapped_planes_are_named_even_in_a_crowded_real_spread(real_data):
    spread = read_spread(real_data / "adir" / "A06__XY" / "A0603XYD.tif")
    result = analyse(replace(spread, paints=spread.paints[[0, 2, 1, 3, 4]]))
    assert result.problems == ("The Spectrum Orange and Texas Red planes seem to be swapped.",)


@pytest.mark.parametrize("name", ["V29__62/V290662", "V29__62/V291162"])
def test_the_next_cell_at_the_edge_of_a_real_spread_is_not_counted(real_data, name):
    assert analyse(read_spread(real_data / "adir" / f"{name}D.tif")).cell.karyotype.count <= 47


def test_two_real_acrocentrics_that_touch_by_their_satellites_are_no_sure_fusion(real_data):
    findings = analyse(read_spread(real_data / "adir" / "V24__52" / "V240652D.tif")).cell.findings
    assert [str(one.change) for one in findings if not one.change.doubtful] == ["t(4;9)"]


def test_a_bright_spot_in_a_real_nucleus_is_no_chromosome(real_data):
    assert analyse(read_spread(real_data / "adir" / "V13__XY" / "V1301XYD.tif")).cell.karyotype.sex == "XY"

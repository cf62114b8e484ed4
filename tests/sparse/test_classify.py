import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import lars_path, orthogonal_mp
from sklearn.metrics import roc_auc_score

from napari_mfish.errors import InputError
from napari_mfish.runtime import limit_threads
from napari_mfish.sparse import SOLVERS, classify, classify_pixels

few_and_many_channels = pytest.mark.parametrize("channels", [5, 17])  # loops unrolled, and not
every_solver = pytest.mark.parametrize("solver", SOLVERS)


def painted(noise=0.05, side=48):
    """Six stripes with a colour each: the arguments of `classify_pixels`, and the truth."""
    rng = np.random.default_rng(0)
    colours = ((np.array([1, 2, 3, 12, 21, 24])[:, None] >> np.arange(5)) & 1).astype(float)
    truth = np.tile(np.arange(side) * 6 // side, (side, 1))
    features = np.moveaxis(colours[truth], 2, 0) + rng.normal(0, noise, (5, side, side))
    mask = np.tile(np.arange(side) % (side // 6) > 0, (side, 1))
    classes = np.repeat(np.arange(6), 8)
    atoms = colours[classes] + rng.normal(0, noise, (len(classes), 5))
    return {"features": features, "mask": mask, "atoms": atoms, "classes": classes + 1}, (truth + 1) * mask


def unit(atoms):
    return atoms / np.linalg.norm(atoms, axis=1, keepdims=True)


def least_residual(signal, atoms, classes, coefficients):
    distinct = np.unique(classes)
    parts = [atoms[classes == k].T @ coefficients[classes == k] for k in distinct]
    return distinct[np.argmin([np.linalg.norm(signal - part) for part in parts])]


def plain_somp(window, atoms, sparsity):
    chosen, residual = [], window
    coefficients = np.zeros((len(atoms), window.shape[1]))
    for _ in range(sparsity):
        chosen.append(np.linalg.norm(atoms @ residual, axis=1).argmax())
        coefficients[chosen] = np.linalg.lstsq(atoms[chosen].T, window)[0]
        residual = window - atoms.T @ coefficients
    return coefficients


@few_and_many_channels
@given(st.integers(0, 2**32), st.integers(1, 4), st.sampled_from([1, 3, 5, 13]), st.sampled_from([0.3, 1]))
def test_somp_matches_plain_numpy_up_to_the_edges_of_image_and_mask(channels, seed, sparsity, window, filled):
    rng = np.random.default_rng(seed)
    features, mask = rng.normal(size=(channels, 9, 7)), rng.random((9, 7)) < filled
    atoms, classes = rng.normal(size=(30, channels)), rng.integers(1, 9, 30)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(classify, "CHUNK_SIZE", 17)  # so that windows straddle chunks
        labels = classify_pixels(features, mask, atoms, classes, sparsity=sparsity, window=window).labels
    for y, x in np.argwhere(mask):
        near = mask & (np.abs(np.indices(mask.shape) - [[[y]], [[x]]]).max(axis=0) <= window // 2)
        coefficients = plain_somp(features[:, near], unit(atoms), sparsity)
        assert labels[y, x] == least_residual(features[:, near], unit(atoms), classes, coefficients)


@pytest.mark.parametrize(
    ("solver", "reference"),
    [
        ("homotopy", lambda atoms, pixel: lars_path(atoms.T, pixel, method="lasso")[2][:, -1]),
        ("omp", lambda atoms, pixel: orthogonal_mp(atoms.T, pixel, n_nonzero_coefs=len(pixel))),
    ],
)
@few_and_many_channels
def test_labels_match_scikit_learns_codes(solver, reference, channels):
    rng = np.random.default_rng(0)
    pixels, atoms, classes = (
        rng.random((200, channels)),
        unit(rng.random((60, channels))),
        rng.integers(1, 25, 60),
    )
    labels = classify_pixels(pixels.T[:, None], np.ones((1, 200)), atoms, classes, solver=solver).labels
    assert_array_equal(labels[0], [least_residual(p, atoms, classes, reference(atoms, p)) for p in pixels])


@every_solver
def test_clear_colours_are_told_apart(solver):
    arguments, truth = painted()
    result = classify_pixels(**arguments, solver=solver)
    assert np.mean(result.labels == truth) > 0.99
    assert result.confidence.dtype == np.float32
    assert result.confidence[truth > 0].mean() > 0.7
    assert result.confidence.max() <= 1
    assert not result.confidence[truth == 0].any()


@every_solver
def test_confident_pixels_are_more_often_right(solver):
    arguments, truth = painted(noise=0.7 if solver == "somp" else 0.35)
    result, mask = classify_pixels(**arguments, solver=solver), arguments["mask"]
    assert roc_auc_score((result.labels == truth)[mask], result.confidence[mask]) > 0.7


def test_somps_window_overcomes_noise():
    arguments, truth = painted(noise=0.4)
    errors = {s: np.mean(classify_pixels(**arguments, solver=s).labels != truth) for s in ("omp", "somp")}
    assert errors["somp"] < errors["omp"] / 2


def test_afcm_overcomes_uneven_light():
    # The first two classes differ only in brightness, which the light then doubles across the image.
    truth = np.random.default_rng(0).integers(0, 3, (96, 96))
    atoms = np.array([[1, 0.5], [1.9, 1.0], [0.2, 1.0]])
    features = np.moveaxis(atoms[truth], 2, 0) * np.linspace(0.6, 1.4, 96)
    right = {
        solver: np.mean(
            classify_pixels(features, np.ones((96, 96)), atoms, [0, 1, 2], solver=solver).labels == truth
        )
        for solver in ("fcm", "afcm")
    }
    assert right["afcm"] > right["fcm"] + 0.05


@every_solver
def test_scales_do_not_matter(solver):
    arguments, _ = painted(noise=0.3)
    expected = classify_pixels(**arguments, solver=solver)
    arguments["atoms"] *= 2.0 ** np.random.default_rng(0).integers(-90, 90, (48, 1))
    for scale in 2.0**-100, 2.0**100:
        result = classify_pixels(**arguments | {"features": scale * arguments["features"]}, solver=solver)
        assert_array_equal(result.labels, expected.labels)
        assert_allclose(result.confidence, expected.confidence, atol=1e-4)


@every_solver
def test_integer_images_any_classes_and_a_class_of_one_atom(solver):
    features = np.zeros((5, 4, 9), np.uint8)
    features[0, :, :4] = features[1, :, 5:] = 255
    atoms = np.uint8([[250, 0, 0, 0, 0], [0, 250, 0, 0, 0], [250, 0, 0, 0, 0], [0, 0, 0, 0, 0]])
    result = classify_pixels(features, features.any(axis=0), atoms, [70000, -3, 70000, 70000], solver=solver)
    assert_array_equal(result.labels, [[70000] * 4 + [0] + [-3] * 4] * 4)
    assert_allclose(result.confidence, features.any(axis=0), atol=1e-3)


@every_solver
def test_one_pixel_one_atom_one_channel(solver):
    result = classify_pixels([[[2]]], [[True]], [[5]], [9], solver=solver)
    assert (result.labels.item(), result.confidence.item()) == (9, 1)


@every_solver
def test_an_atom_shared_by_two_classes_gives_no_confidence(solver):
    result = classify_pixels(np.ones((5, 2, 2)), np.ones((2, 2)), np.ones((2, 5)), [4, 3], solver=solver)
    assert (result.labels == (3 if "fcm" in solver else 4)).all()
    assert not result.confidence.any()


@every_solver
@pytest.mark.parametrize("dark", [np.s_[:, 20:30], np.s_[:]])
def test_all_zero_pixels_get_a_class_but_no_confidence(solver, dark):
    arguments, _ = painted()
    arguments["features"][dark] = 0
    result = classify_pixels(**arguments, solver=solver)
    assert_array_equal(result.labels > 0, arguments["mask"])
    assert not result.confidence[20:30].any()


def test_a_dark_window_keeps_no_trace_of_bright_pixels_before_it():
    arguments, _ = painted()
    arguments["features"][:, 20:] = 0
    labels = classify_pixels(**arguments).labels
    assert (labels[21:][arguments["mask"][21:]] == 1).all()


@every_solver
def test_values_outside_the_mask_are_ignored(solver):
    arguments, _ = painted(noise=0.3)
    expected = classify_pixels(**arguments, solver=solver)
    arguments["features"][:, ~arguments["mask"]] = np.nan
    assert_array_equal(classify_pixels(**arguments, solver=solver).confidence, expected.confidence)


@every_solver
def test_an_empty_mask_gives_empty_images(solver):
    arguments, truth = painted()
    result = classify_pixels(**arguments | {"mask": truth < 0}, solver=solver)
    assert_array_equal([result.labels, result.confidence], np.zeros((2, *truth.shape)))


@every_solver
def test_results_are_equal_at_any_thread_count(solver):
    arguments, _ = painted(noise=0.4, side=150)
    results = []
    for threads in 1, 2, 5:
        with limit_threads(threads):
            results.append(classify_pixels(**arguments, solver=solver))
    for result in results[1:]:
        assert_array_equal(result.labels, results[0].labels)
        assert_array_equal(result.confidence, results[0].confidence)


@pytest.mark.parametrize("solver", ["homotopy", "lars", "omp", "somp"])
def test_a_large_dictionary_window_and_sparsity_work(solver):
    rng = np.random.default_rng(0)
    atoms, classes = rng.normal(size=(10_000, 5)), rng.integers(1, 25, 10_000)
    features = np.tile(atoms[-1][:, None, None], (14, 14))
    result = classify_pixels(
        features, np.ones((14, 14)), atoms, classes, solver=solver, sparsity=10, window=13
    )
    assert (result.labels == classes[-1]).all()


@every_solver
def test_progress_rises_to_one_and_can_cancel(solver):
    arguments, _ = painted(side=150)
    shares = []
    classify_pixels(**arguments, solver=solver, progress=lambda share, step: shares.append(share))
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        classify_pixels(**arguments, solver=solver, progress=lambda share, step: 1 / 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": np.ones((48, 48))}, r"features must have the shape \(channel, y, x\)"),
        ({"features": np.ones((5, 48, 48), complex)}, "features must be real numbers"),
        ({"features": np.full((5, 48, 48), np.nan)}, "NaN or infinite values in the features"),
        ({"mask": np.ones((48, 47))}, r"mask has the shape \(48, 47\)"),
        ({"atoms": np.ones((48, 4))}, "atoms have 4 channels, but the features have 5"),
        ({"atoms": np.full((48, 5), np.inf)}, "NaN or infinite values in the atoms"),
        ({"atoms": [[1, 2], [3]]}, "atoms must have the shape"),
        ({"atoms": [], "classes": []}, "dictionary is empty"),
        ({"classes": [1, 2]}, "48 atoms but 2 classes"),
        ({"classes": np.full(48, 1.5)}, "classes must be integers"),
        ({"window": 4}, "odd number"),
        ({"window": -1}, "odd number"),
        ({"sparsity": 0}, "at least 1"),
        ({"sparsity": 1.5}, "whole number"),
        ({"solver": "svm"}, "no solver called 'svm'. Choose from homotopy"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        classify_pixels(**painted()[0] | change)

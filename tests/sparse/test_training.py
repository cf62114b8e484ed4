import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.optimize import linprog

from napari_mfish.errors import InputError
from napari_mfish.runtime import limit_threads
from napari_mfish.sparse import SOLVERS, train_dictionary


def samples_of(count, noise, seed=0):
    """`count` samples for each of four classes."""
    classes = np.repeat(np.arange(4), count)
    return np.eye(5)[classes] + np.random.default_rng(seed).normal(0, noise, (len(classes), 5)), classes


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_mislabelled_sample_is_dropped_although_it_represents_itself(solver):
    samples, classes = samples_of(4, 0.02)
    classes[0] = 3
    kept = train_dictionary(samples, classes, solver=solver)
    assert not kept[0]
    assert kept[4:].all()


@pytest.mark.parametrize("threshold", [0, 0.3, 0.5])
def test_pruning_matches_leave_one_out_by_linear_programming(threshold):
    samples, classes = samples_of(5, 0.3)
    atoms = samples / np.linalg.norm(samples, axis=1, keepdims=True)
    valid = []
    for n, atom in enumerate(atoms):
        others, owners = np.delete(atoms, n, axis=0), np.delete(classes, n)
        both_signs = linprog(np.ones(2 * len(others)), A_eq=np.hstack([others.T, -others.T]), b_eq=atom).x
        parts = np.subtract(*both_signs.reshape(2, -1)) * (owners == np.arange(4)[:, None])
        sci = (4 * np.abs(parts).sum(axis=1).max() / np.abs(parts).sum() - 1) / 3
        valid.append(np.linalg.norm(atom - parts @ others, axis=1).argmin() == classes[n] and sci > threshold)
    kept = train_dictionary(samples, classes, solver="homotopy", sci_threshold=threshold)
    has_valid = np.isin(classes, classes[valid])
    assert has_valid.any()
    assert_array_equal(kept[has_valid], np.array(valid)[has_valid])


@given(st.sampled_from(SOLVERS), st.integers(0, 2**32), st.integers(1, 100))
def test_every_class_keeps_independent_atoms_even_among_duplicates(solver, seed, count):
    rng = np.random.default_rng(seed)
    samples, classes = rng.integers(0, 3, (count, 5)) // 2, rng.integers(1, 5, count)
    kept = train_dictionary(samples, classes, solver=solver)
    for k in np.unique(classes):
        atoms = samples[kept & (classes == k)]
        if samples[classes == k].any():
            assert np.linalg.matrix_rank(atoms) == len(atoms) > 0
        else:
            assert len(atoms) == 1


def test_a_good_class_keeps_one_atom_a_channel():
    samples, classes = samples_of(20, 0.05)
    assert_array_equal(np.bincount(classes[train_dictionary(samples, classes, solver="omp")]), [5] * 4)


def test_a_class_with_no_valid_sample_keeps_its_most_typical():
    samples = np.pad([[1, 0], [1, 1], [0, 1], [0, 0]], ((0, 0), (0, 3)))
    kept = train_dictionary(samples, [1] * 4, solver="omp", sci_threshold=1)
    assert_array_equal(kept, [False, True, False, False])


def test_the_choice_is_equal_at_any_thread_count():
    samples, classes = samples_of(400, 0.4)
    with limit_threads(1):
        expected = train_dictionary(samples, classes, solver="homotopy")
    with limit_threads(3):
        assert_array_equal(train_dictionary(samples, classes, solver="homotopy"), expected)


@pytest.mark.parametrize(
    ("options", "message"), [({"solver": "svm"}, "no solver"), ({"solver": "omp", "sci_threshold": 2}, "SCI")]
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        train_dictionary(*samples_of(3, 0.1), **options)

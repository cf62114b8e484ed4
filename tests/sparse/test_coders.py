"""The sparse coders against linear programming and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn.linear_model import lars_path, orthogonal_mp

from napari_mfish.sparse.arrays import unit_rows
from napari_mfish.sparse.codes import NO_ATOM, Code, class_residuals, concentration
from napari_mfish.sparse.dictionary import Dictionary
from napari_mfish.sparse.greedy import LANES, code_greedily
from napari_mfish.sparse.path import code_along_path
from napari_mfish.sparse.solvers import CODERS

CHANNELS = 5
# Each gives vectors. All but the first are full of ties, duplicates, zeros or nearly dependent atoms.
KINDS = {
    "generic": lambda rng, n: rng.normal(size=(n, CHANNELS)),
    "on or off": lambda rng, n: rng.integers(0, 2, (n, CHANNELS)).astype(float),
    "few levels": lambda rng, n: rng.integers(-1, 3, (n, CHANNELS)).astype(float),
    "clipped": lambda rng, n: rng.normal(0.5, 1, (n, CHANNELS)).clip(0, 1),
    "nearly parallel": lambda rng, n: rng.integers(0, 2, (n, CHANNELS)) + rng.normal(0, 1e-3, (n, CHANNELS)),
}


@st.composite
def problems(draw, kinds=tuple(KINDS), pixels=5, fewest_atoms=1):
    """Unit atoms and pixels."""
    vectors = KINDS[draw(st.sampled_from(kinds))]
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    return unit_rows(vectors(rng, draw(st.integers(fewest_atoms, 120)))), vectors(rng, pixels)


def dense(code, atoms):
    """The coefficients as (signal, atom)."""
    full = np.zeros((len(code.atoms), len(atoms)))
    np.add.at(full, (np.arange(len(full))[:, None], code.atoms), code.coefficients[..., 0])
    return full


def solve(solver, pixels, atoms, sparsity=CHANNELS, **options):
    return dense(CODERS[solver](pixels[:, None], atoms, sparsity, **options), atoms)


def in_span(pixels, atoms):
    return pixels @ np.linalg.pinv(atoms, 1e-10) @ atoms


@given(problems())
def test_homotopy_reaches_the_l1_optimum(problem):
    atoms, pixels = problem
    for found, target in zip(solve("homotopy", pixels, atoms), in_span(pixels, atoms), strict=True):
        best = linprog(np.ones(2 * len(atoms)), A_eq=np.hstack([atoms.T, -atoms.T]), b_eq=target)
        assert np.abs(found).sum() == pytest.approx(best.fun, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("solver", ["homotopy", "lars", "omp"])
@given(problems(pixels=3 * LANES + 7))
def test_a_full_code_fits_all_that_the_atoms_can(solver, problem):
    atoms, pixels = problem
    assert_allclose(solve(solver, pixels, atoms) @ atoms, in_span(pixels, atoms), atol=1e-5)


@given(problems(["generic"], pixels=1, fewest_atoms=CHANNELS))
def test_homotopy_passes_the_knots_of_the_lasso_path(problem):
    atoms, pixels = problem
    for steps, knot in enumerate(lars_path(atoms.T, pixels[0], method="lasso")[2].T):
        assert_allclose(solve("homotopy", pixels, atoms, steps=steps)[0], knot, atol=1e-6)


@given(problems(["generic"], pixels=1, fewest_atoms=CHANNELS))
def test_lars_passes_scikit_learns_knots_until_a_coefficient_changes_sign(problem):
    # From there scikit-learn flips that atom's sign, and its correlations no longer stay equal.
    atoms, pixels = problem
    knots = lars_path(atoms.T, pixels[0], method="lar", max_iter=CHANNELS)[2].T
    for steps in range(1, len(knots)):
        assert_allclose(solve("lars", pixels, atoms, steps=steps)[0], knots[steps], atol=1e-6)
        if (knots[steps] * knots[steps - 1] < 0).any():
            break


@given(problems(pixels=50), st.integers(1, CHANNELS))
def test_lars_keeps_its_atoms_equally_and_most_correlated(problem, sparsity):
    atoms, pixels = problem
    code = CODERS["lars"](pixels[:, None], atoms, sparsity)
    correlations = np.abs((pixels - dense(code, atoms) @ atoms) @ atoms.T)
    shortfall = correlations.max(axis=1, keepdims=True) - np.take_along_axis(correlations, code.atoms, axis=1)
    assert_allclose(shortfall[code.atoms != NO_ATOM], 0, atol=1e-6)


def test_only_homotopy_drops_atoms():
    rng = np.random.default_rng(0)
    atoms, signals = unit_rows(rng.random((100, CHANNELS))), rng.random((50, 1, CHANNELS))
    first = np.abs(signals[:, 0] @ atoms.T).argmax(axis=1)[:, None]
    assert (code_along_path(signals, atoms, CHANNELS, drop=False).atoms == first).any(axis=1).all()
    assert not (code_along_path(signals, atoms, CHANNELS, drop=True).atoms == first).any(axis=1).all()


@given(problems(["generic"], pixels=20, fewest_atoms=CHANNELS), st.integers(1, CHANNELS))
def test_omp_matches_scikit_learn(problem, sparsity):
    atoms, pixels = problem
    expected = orthogonal_mp(atoms.T, pixels.T, n_nonzero_coefs=sparsity).T
    assert_allclose(solve("omp", pixels, atoms, sparsity), expected, atol=1e-8)


@given(problems(pixels=50), st.integers(1, CHANNELS - 1))
def test_omp_adds_a_most_correlated_atom_among_ties(problem, sparsity):
    atoms, pixels = problem
    residuals = pixels - solve("omp", pixels, atoms, sparsity) @ atoms
    added = code_greedily(pixels[:, None], atoms, sparsity + 1).atoms[:, -1]
    reached = np.abs((residuals * atoms[added]).sum(axis=1)) * (added != NO_ATOM)
    assert_allclose(reached, np.abs(residuals @ atoms.T).max(axis=1), atol=1e-5)


@pytest.mark.parametrize("solver", CODERS)
def test_the_first_duplicate_is_taken_unless_it_is_barred(solver):
    atoms = np.eye(CHANNELS)[[1, 0, 2, 0, 0]]
    signals = 3 * atoms[[1, 1, 1], None]
    code = CODERS[solver](signals, atoms, 2, barred=np.array([NO_ATOM, 1, 3]))
    assert_array_equal(code.atoms, [[1, NO_ATOM], [3, NO_ATOM], [1, NO_ATOM]])
    assert_allclose(code.coefficients[..., 0], [[3, 0]] * 3)


@pytest.mark.parametrize("solver", CODERS)
def test_zero_pixels_and_pixels_unlike_any_atom_get_no_atom(solver):
    atoms = np.eye(CHANNELS)[:3] * [[1], [1], [0]]
    code = CODERS[solver](np.array([[[0.0, 0, 0, 0, 0]], [[0, 0, 1, 1, 0]]]), atoms, CHANNELS)
    assert (code.atoms == NO_ATOM).all()
    assert not code.coefficients.any()


@pytest.mark.parametrize("solver", CODERS)
def test_atoms_independent_only_through_rounding_are_not_combined(solver):
    rng = np.random.default_rng(0)
    plane = np.linalg.qr(rng.normal(size=(CHANNELS, 2)))[0].T
    atoms = unit_rows((rng.normal(size=(12, 2)) @ plane).astype(np.float32).astype(float))
    assert (CODERS[solver](rng.random((20, 1, CHANNELS)), atoms, CHANNELS).atoms[:, 2:] == NO_ATOM).all()


@given(problems(pixels=20))
def test_class_residuals_follow_the_papers_formula(problem):
    atoms, pixels = problem
    pixels = pixels[pixels.any(axis=1)]
    dictionary = Dictionary.of(atoms, np.arange(len(atoms)) % 4)
    code = CODERS["homotopy"](pixels[:, None], atoms, CHANNELS)
    parts = [(dense(code, atoms) * (dictionary.owners == k)) @ atoms for k in dictionary.classes]
    expected = ((pixels - parts) ** 2).sum(axis=2) / (pixels**2).sum(axis=1)
    assert_allclose(class_residuals(pixels[:, None], code, dictionary), expected.T, atol=1e-9)


def test_sci_runs_from_an_even_spread_to_a_single_class():
    dictionary = Dictionary.of(np.eye(4), [1, 1, 2, 3])
    used = np.array([[0, 1, NO_ATOM], [0, 2, 3], [0, 1, 3], [NO_ATOM] * 3])
    coefficients = np.array([[2.0, -1, 0], [1, -1, 1], [1, -2, 1], [0, 0, 0]])[..., None]
    assert_allclose(concentration(Code(used, coefficients), dictionary), [1, 0, (3 * 0.75 - 1) / 2, 0])

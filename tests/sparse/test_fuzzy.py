import numpy as np
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from napari_mfish.sparse.fuzzy import GainField, fuzzy_c_means, memberships

CORNERS = np.array([[1.0, 0], [0, 1], [1, 1]])


def blobs(count=300, noise=0.15):
    rng = np.random.default_rng(0)
    return (CORNERS[rng.integers(0, 3, count)] + rng.normal(0, noise, (count, 2))).T


def test_centres_minimise_the_fcm_objective():
    points, start = blobs(), 0.5 * CORNERS + 0.2

    def objective(flat):  # with the best memberships put in
        return (1 / (1 / cdist(flat.reshape(3, 2), points.T, "sqeuclidean")).sum(axis=0)).sum()

    assert_allclose(fuzzy_c_means(points, start).ravel(), minimize(objective, CORNERS.ravel()).x, atol=2e-3)


def test_an_anchor_holds_centres_between_their_start_and_their_members():
    points, start = blobs(noise=0.01), CORNERS + 0.1
    assert_allclose(fuzzy_c_means(points, start, anchor=0.5), CORNERS + 0.05, atol=5e-3)


def test_a_point_on_a_centre_belongs_to_it():
    assert_allclose(memberships(CORNERS.T, CORNERS), np.eye(3), atol=1e-9)


def test_the_gain_field_recovers_uneven_light():
    shape = 100, 150
    ys, xs = np.indices(shape).reshape(2, -1)
    light = 1 + 0.2 * np.sin(xs / 30) + 0.1 * ys / 100
    field = GainField(ys, xs, shape)
    fuzzy_c_means(blobs(len(xs), 0.02) * light, CORNERS, field=field)
    found = field.image().ravel()
    assert_allclose(found / found.mean(), light / light.mean(), atol=0.04)

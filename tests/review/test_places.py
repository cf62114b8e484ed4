import numpy as np
import pytest
from scipy.spatial.distance import cdist

from napari_mfish.review.places import distances


@pytest.mark.parametrize("count", [5, 1500])
def test_distances_are_those_to_the_nearest_point(count):
    generator = np.random.default_rng(count)
    places, points = generator.integers(-40, 300, (count, 2)), generator.integers(100, 500, (count, 2))
    assert distances(places, points) == pytest.approx(cdist(places, points).min(axis=1), abs=1e-3)

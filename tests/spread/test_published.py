import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from napari_mfish.errors import InputError
from napari_mfish.spread.published import dapi_mask, normalise


def bars():
    """Bars numbered 1 to 12 from left to right, in three rows."""
    ys, xs = np.indices((200, 240))
    return (xs // 20 + 1) * ((xs % 20 > 6) & (xs % 20 < 13) & (ys % 66 > 15) & (ys % 66 < 50))


def noisy(image, noise=2):
    return image + np.random.default_rng(0).normal(0, noise, image.shape)


def test_the_mask_finds_dim_chromosomes_beside_bright_ones():
    # A single threshold at the same share of the mean brightness would lose the dimmest bars.
    truth = bars() > 0
    assert_array_equal(dapi_mask(noisy(10 + truth * np.geomspace(40, 240, 240))), truth)


@pytest.mark.parametrize(("dtype", "scale", "offset"), [("u1", 1, 0), ("u2", 20, 30_000), ("f4", 1e-6, -1)])
def test_the_grey_scale_does_not_matter(dtype, scale, offset):
    mask = bars() > 0
    plane = noisy(20 + 100.0 * mask).round()
    other = (plane * scale + offset * min(scale, 1)).astype(dtype)
    assert_array_equal(dapi_mask(other), mask)
    assert_allclose(normalise(other[None], mask), normalise(plane[None], mask), atol=0.01)


def test_the_magnification_does_not_matter():
    truth = np.kron(bars() > 0, np.ones((5, 5), bool))
    assert_array_equal(dapi_mask(noisy(10 + 100.0 * truth)), truth)


def test_a_small_spread_is_found_in_a_large_noisy_field():
    truth = np.pad(bars() > 0, 400)
    assert np.mean(dapi_mask(noisy(100 + 100.0 * truth, 6)) != truth) < 1e-4


def test_a_hot_pixel_does_not_hide_the_chromosomes():
    truth = bars() > 0
    plane = noisy(100 + 200.0 * truth)
    plane[0, 0] = 65535
    assert_array_equal(dapi_mask(plane)[1:], truth[1:])


def test_blank_planes_give_nothing():
    blank = np.full((30, 40), 7, np.uint8)
    mask = dapi_mask(blank)
    assert not mask.any()
    assert not normalise(blank[None], mask).any()


def test_each_paint_runs_from_its_background_to_its_painted_chromosomes():
    number = bars()
    on = np.stack([number % 2 == 1, number > 8])
    features = normalise(noisy(on * [[[200]], [[60]]] + [[[10]], [[90]]], 1), number > 0)
    assert features.dtype == np.float32
    assert (features.min(), features.max()) == (0, 1)
    assert_allclose(features, on, atol=0.1)


def test_levels_between_the_centres_are_stretched_evenly():
    number = bars()
    paint = 10 + 200.0 * (number % 2)
    paint[0, :3] = 60, 110, 160
    assert_allclose(normalise(paint[None], number > 0)[0, 0, :3], [0.25, 0.5, 0.75], atol=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dapi_mask(np.ones((2, 3, 4))), r"DAPI plane must have the shape \(y, x\)"),
        (lambda: dapi_mask(np.full((3, 4), np.nan)), "NaN or infinite values in the DAPI plane"),
        (lambda: dapi_mask(np.ones((0, 4))), "no pixels"),
        (lambda: normalise(np.ones((2, 3, 4)), np.ones((4, 3))), "mask has the shape"),
    ],
)
def test_bad_planes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()

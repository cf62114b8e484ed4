import numpy as np
import pytest
from napari.layers import Labels

from napari_mfish.gui.contours import outline_quickly


@pytest.mark.parametrize("thickness", [0, 1, 2])
@pytest.mark.parametrize("order", ["C", "F"])
def test_outlines_are_drawn_as_napari_draws_them(thickness, order):
    blocks = np.random.default_rng(0).integers(0, 4, (5, 7), np.uint8).repeat(9, 0).repeat(9, 1)
    theirs, ours = (Labels(np.array(blocks, order=order)) for _ in range(2))
    outline_quickly(ours)
    for layer in (theirs, ours):
        layer.contour = thickness
        layer.paint((20, 30), 7)
    assert np.array_equal(ours._slice.image.view, theirs._slice.image.view)
    assert np.array_equal(ours._slice.image.view, ours.data) == (thickness == 0)

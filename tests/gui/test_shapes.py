import numpy as np
import pytest
from napari.layers import Shapes
from scipy.ndimage import binary_dilation, binary_erosion

from napari_mfish.gui.shapes import filled

TILTED_BOX = [[10, 40], [40, 130], [100, 110], [70, 20]]


@pytest.mark.parametrize("kind", ["polygon", "rectangle", "ellipse"])
def test_shapes_are_filled_as_napari_fills_them(kind):
    layer = Shapes([np.array(TILTED_BOX), np.array(TILTED_BOX) + 30], shape_type=kind)
    theirs, ours = layer.to_labels((110, 150)) > 0, filled(layer, (110, 150))
    assert ours[binary_erosion(theirs, iterations=2)].all()
    assert not ours[~binary_dilation(theirs, iterations=2)].any()

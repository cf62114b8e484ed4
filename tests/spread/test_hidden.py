import numpy as np
import pytest

from napari_mfish.spread.hidden import find_suspects, likeliest
from napari_mfish.spread.pixels import Pixels

CLASSES, ABOVE, BELOW = 6, 0, 2


def suspects_in_a_cross(tips, copies):
    """A bar that is taken for one chromosome, with a crossing and two stubs of the class `tips`."""
    kinds = np.full((60, 80), -1)
    kinds[16:44, 34:46], kinds[24:36, 5:75] = tips, ABOVE
    crossing = np.zeros(kinds.shape, bool)
    crossing[24:36, 34:46] = True
    mask = kinds >= 0
    nothing, overlap = np.zeros(mask.sum(), np.float32), np.where(crossing[mask], 3, -3).astype(np.float32)
    pixels = Pixels(
        mask, np.argwhere(mask), *[nothing[:, None]] * 3, nothing, nothing, overlap, *[nothing] * 4
    )
    evidence = np.eye(CLASSES, dtype=np.float32)[kinds[mask]] - 1
    others = [ABOVE, 1, 1, *[BELOW] * copies, 3, 3, 4, 5]
    bodies = [np.arange(len(pixels)), *[np.arange(0)] * len(others)]
    return likeliest(list(find_suspects(bodies, [ABOVE, *others], pixels, evidence)))


def test_tips_of_a_missing_class_beside_a_crossing_are_its_chromosome():
    (found,) = suspects_in_a_cross(BELOW, copies=1)
    assert (found.kind, len(found.crossing), len(found.tips)) == (BELOW, 144, 192)


@pytest.mark.parametrize(("tips", "copies"), [(ABOVE, 1), (1, 1), (BELOW, 2)])
def test_a_crossing_alone_mends_no_loss_and_makes_no_gain(tips, copies):
    assert not suspects_in_a_cross(tips, copies)

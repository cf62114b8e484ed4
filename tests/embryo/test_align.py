import numpy as np
import pytest
from skimage import data

from napari_mfish.embryo.align import NOT_LATERAL, UNSTAINED, Embryo, align
from napari_mfish.embryo.images import grey, resized
from napari_mfish.embryo.outline import Kind
from napari_mfish.embryo.polygons import extent
from napari_mfish.embryo.pose import Flip
from napari_mfish.errors import InputError
from napari_mfish.samples.embryo import lay_on_slide, simulate_embryo, simulate_micrograph

LATE = simulate_embryo("13-16", ["ventral nerve cord", "embryonic brain"])


def likeness(embryo, picture):
    return np.corrcoef(embryo.small.ravel(), Embryo.of(picture).small.ravel())[0, 1]


def test_an_aligned_image_passes_through():
    embryo = align(LATE)
    assert embryo.outline is None
    assert embryo.notes == ()
    assert np.array_equal(embryo.picture, LATE)


@pytest.mark.parametrize("degrees", [0, 37, 90, 160, 250])
@pytest.mark.parametrize("mirror", [Flip.NONE, Flip.UP_DOWN])
def test_any_pose_comes_back_anterior_left_and_dorsal_up(degrees, mirror):
    assert likeness(align(lay_on_slide(mirror.of(LATE), degrees=degrees)), LATE) > 0.88


@pytest.mark.parametrize("shape", [(105, 140), (3000, 4000)])
def test_size_and_colour_do_not_matter(shape):
    assert likeness(align(grey(resized(simulate_micrograph(), shape))), LATE) > 0.88


def test_an_unstained_embryo_is_found_beside_a_dark_neighbour():
    frame = lay_on_slide(simulate_embryo("9-10"), neighbour=simulate_embryo("1-3", ["maternal"]))
    box = extent(align(frame).outline)
    assert box.centre == pytest.approx((225, 300), abs=8)
    assert (box.length, box.width) == pytest.approx((400, 160), abs=14)


def test_an_unstained_embryo_is_called_so():
    assert UNSTAINED in align(simulate_embryo("1-3")).notes


def test_a_dim_lamp_does_not_pass_for_stain():
    frame = lay_on_slide(LATE)
    assert align(frame // 2).small.mean() == pytest.approx(align(frame).small.mean(), abs=5)


def field_of_many():
    tiles = [resized(lay_on_slide(LATE, degrees=47 * index), (90, 120)) for index in range(16)]
    return np.vstack([np.hstack(tiles[start : start + 4]) for start in range(0, 16, 4)])


@pytest.mark.parametrize(
    ("frame", "kinds"),
    [
        (lambda: lay_on_slide(LATE, degrees=0)[130:320, 60:320], [Kind.CLOSE_UP]),
        (field_of_many, [Kind.FIELD]),
        (lambda: np.pad(255 - LATE, ((60, 60), (30, 30), (0, 0))), [Kind.DARK]),
        (lambda: np.full((200, 300), 255, np.uint8), [Kind.NOTHING]),
        (lambda: np.random.default_rng(0).integers(256, size=(32, 80), dtype=np.uint8), [Kind.NOTHING]),
        *(
            (photo, set(Kind) - {Kind.EMBRYO})
            for photo in (data.astronaut, data.camera, data.coins, data.text)
        ),
    ],
)
def test_what_is_not_one_whole_embryo_is_named(frame, kinds):
    embryo = align(frame())
    assert embryo.kind in kinds
    assert embryo.notes == (embryo.kind.value,)


def test_a_view_from_below_is_called_not_lateral():
    assert NOT_LATERAL in align(np.vstack([LATE[:63:-1], LATE[64:]])).notes


def test_the_users_outline_and_flip_are_obeyed():
    frame = np.pad(LATE, ((50, 50), (30, 30), (0, 0)), constant_values=255)
    box = np.array([[49.5, 29.5], [49.5, 349.5], [177.5, 349.5], [177.5, 29.5]])
    assert likeness(align(frame, outline=box, flip=Flip.LEFT_RIGHT), LATE[:, ::-1]) > 0.995


@pytest.mark.parametrize("outline", [[[0, 0], [5, 5], [9, 9]], [[900, 0], [900, 90], [990, 40]]])
def test_an_outline_that_holds_nothing_is_refused(outline):
    with pytest.raises(InputError, match="The outline"):
        align(LATE, outline=np.array(outline, float))

"""From a micrograph to a standard embryo: cut out on white, anterior left and dorsal up."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from napari_mfish.embryo.images import Pixels, grey, resized
from napari_mfish.embryo.outline import Kind, find_outline
from napari_mfish.embryo.polygons import Polygon, area, coverage, cut_window, extent
from napari_mfish.embryo.pose import Flip, Pose, judge_pose
from napari_mfish.errors import InputError

PICTURE = (128, 320)
THUMBNAIL = (32, 80)  # also what the networks see
PAPER_SIZE = (50, 100)
_WHITE = 242
_USUAL_SLIDE = 232  # the grey of the slide, and
_USUAL_PALEST = 240  # of the palest tissue, in a well-lit BDGP frame
_FAINTEST_STAIN = 175  # 19 in 20 of BDGP's annotated embryos have a darker spot
_OTHER_VIEW = 0.1  # low, since the network learnt these views mostly from made-up ones
_SURELY_FLIPPED = 0.002  # an aligned image is left alone unless it is less likely than this to be right

NOT_LATERAL = "Perhaps a dorsal or ventral view. The shipped models were trained on lateral views."
UNSURE_FACING = "Unsure which way the embryo faces: check that anterior is left and dorsal up."
WAS_FLIPPED = "The cut-out faced the wrong way and was flipped."
SEVERAL = "More than one whole embryo: the largest and most central was taken."
DOUBTFUL = "This may not be an embryo: do not rely on the answer."
UNSTAINED = "Little or no stain. The shipped models' terms assume that the gene is expressed."


@dataclass(frozen=True, eq=False)
class Embryo:
    """A standard embryo, or with a `kind` other than `EMBRYO`, an image that shows none.

    `small` and `paper_sized` are the grey images that features are taken from. `outline` is in the frame's
    pixels, and None for an image that was aligned already. `flip` was applied after cutting out.
    """

    kind: Kind
    picture: Pixels
    small: Pixels
    paper_sized: Pixels
    outline: Polygon | None = None
    flip: Flip = Flip.NONE
    cautions: tuple[str, ...] = ()

    @classmethod
    def of(cls, picture: Pixels, kind: Kind = Kind.EMBRYO) -> "Embryo":
        """Take `picture` as aligned."""
        plain = grey(picture)
        if picture.shape[1] > PICTURE[1]:
            picture = resized(picture, PICTURE)
        return cls(kind, picture, resized(plain, THUMBNAIL), resized(plain, PAPER_SIZE))

    @property
    def notes(self) -> tuple[str, ...]:
        return self.cautions if self.kind is Kind.EMBRYO else (self.kind.value,)

    def with_thumbnail(self) -> "Embryo":
        """The same with a small picture, so that thousands fit in memory."""
        return replace(self, picture=resized(self.picture, THUMBNAIL))


def align(frame: Pixels, *, outline: Polygon | None = None, flip: Flip | None = None) -> Embryo:
    """Find the embryo in `frame` and bring it to the standard pose.

    A user's own `outline` or `flip` takes the place of the one that would be found.
    """
    plain = grey(frame)
    drawn, cautions = outline is not None, []
    if outline is not None:
        check_outline(outline, frame)
    elif not is_aligned(plain):
        kind, outline, whole = find_outline(plain)
        if _is_dark_field(plain):
            kind = Kind.DARK
        if outline is None or kind is not Kind.EMBRYO:
            return Embryo.of(resized(frame, PICTURE), kind)
        if whole > 1:
            cautions.append(SEVERAL)
    cut = Embryo.of(frame if outline is None else cut_out(frame, outline))
    pose = judge_pose(cut.small, glance_first=outline is None)
    if pose.not_embryo > 0.8 and not drawn:
        return Embryo.of(resized(frame, PICTURE), Kind.NOTHING)
    if pose.not_embryo > 0.3:
        cautions.append(DOUBTFUL)
    if cv2.blur(cut.small, (3, 3)).min() > _FAINTEST_STAIN:
        cautions.append(UNSTAINED)
    if pose.not_lateral > _OTHER_VIEW:
        cautions.append(NOT_LATERAL)
    if flip is None:
        flip, caution = _facing(pose, was_aligned=outline is None)
        cautions += [caution] if caution else []
    images = (flip.of(image) for image in (cut.picture, cut.small, cut.paper_sized))
    return Embryo(Kind.EMBRYO, next(images), next(images), next(images), outline, flip, tuple(cautions))


def _facing(pose: Pose, *, was_aligned: bool) -> tuple[Flip, str]:
    if not was_aligned:
        return pose.likeliest, UNSURE_FACING if max(
            pose.needs
        ) < 0.8 and pose.not_lateral <= _OTHER_VIEW else ""
    if pose.needs[0] < _SURELY_FLIPPED:
        return pose.likeliest, WAS_FLIPPED
    return Flip.NONE, UNSURE_FACING if pose.needs[0] < 0.05 else ""


def is_aligned(frame: Pixels) -> bool:
    """Whether the grey `frame` is one level oval that is cut out on white and fills it."""
    if not 1.5 <= frame.shape[1] / frame.shape[0] <= 4:
        return False
    view = resized(frame, THUMBNAIL)
    ground = np.sort(view[[0, 0, -1, -1], [0, -1, 0, -1]])[1]  # one corner may hold tissue
    tissue = view < int(ground) - 5
    if ground < _WHITE or tissue.mean() < 0.3:
        return False
    hull = cv2.convexHull(np.argwhere(tissue).astype(np.int32))[:, 0].astype(np.float64)
    box, filled = extent(hull), area(hull) / tissue.size
    level = abs(box.along[0]) < 0.12
    return level and box.length > 72 and box.width > 27 and filled < 0.92 and tissue.mean() > 0.6 * filled


def _is_dark_field(frame: Pixels) -> bool:
    view = resized(frame, (64, 64))
    rim = np.concatenate([view[0], view[-1], view[:, 0], view[:, -1]])
    return bool(np.percentile(rim, 80) < 0.35 * np.percentile(view, 99) and np.median(view) < 128)


def check_outline(outline: Polygon, frame: Pixels) -> None:
    if len(outline) < 3 or area(outline) < 50:
        raise InputError("The outline is too small to hold an embryo.")
    centre = extent(outline).centre
    if not np.all((centre >= 0) & (centre < frame.shape[:2])):
        raise InputError("The outline lies outside the image.")


def cut_out(frame: Pixels, outline: Polygon) -> Pixels:
    """What `outline` holds, turned level, stretched to fill a `PICTURE`, and on white."""
    box = extent(outline)
    size = (box.width, box.length)
    window, _ = cut_window(frame, box, size, PICTURE)
    inside = coverage(outline, box, size, PICTURE) / 255
    # A dim lamp would pass for stain everywhere, so bring the slide to its usual brightness.
    plain = grey(window)
    slide = np.median(plain[inside == 0]) if (inside == 0).any() else _USUAL_SLIDE
    palest = np.percentile(plain[inside > 0], 98)
    gain = max(min(_USUAL_SLIDE / max(slide, 1), _USUAL_PALEST / max(palest, 1)), 1)
    inside = inside[..., None] if window.ndim == 3 else inside
    return np.rint(255 - inside * (255 - np.minimum(window * gain, 255))).astype(np.uint8)

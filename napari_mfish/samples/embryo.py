"""A simulated in situ micrograph of a fly embryo, and six real ones by download."""

from collections.abc import Collection, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.interpolate import make_interp_spline

from napari_mfish.embryo.align import PICTURE
from napari_mfish.embryo.examples import Example, write_examples
from napari_mfish.embryo.images import Pixels, absolute
from napari_mfish.embryo.stages import RANGES, STAGES, range_of
from napari_mfish.samples.download import download

REAL_URL = (
    "https://raw.githubusercontent.com/zzhmark/insitu-tools/fd10c9d89832c48c50af5ae38bc6bf94d6dbde57/data/"
)
REAL_FILES = {
    "Dip-C/1-3/insitu28842.bmp": "cbd592983a8fcf6768eb8dd5ebd0ba5a3d3faae41f1e142a81b3617a3c712e05",
    "DNaseII/4-6/insitu67046.bmp": "3dab1ec530c8d1330cd4191acd47f5599a0a787a5c96ce3d5a32d2e3e01572b7",
    "Dip-C/7-8/insitu28844.bmp": "c49b4f556e2a3aca6f5355cb699a9357e22a257f4eea898ae4e7213f3e1f2d50",
    "DNaseII/9-10/insitu67054.bmp": "7a53251a0fe611bb16dd5e24738e344a672025cdaf650f18e335fa12fc48db40",
    "DNaseII/11-12/insitu67057.bmp": "ecb48843b4a9e64838cbdb9c90cea05dfbaa8d35de256edd8c3b821cc3ecbada",
    "DNaseII/13-16/insitu67058.bmp": "e1680b1fc9874955c475c1735c58c21ad6263a0deaa511feee703d6cc19fc859",
}

# A stroke is its width in pixels, then x and y in turn, in hundredths of the embryo's length and height.
Stroke = Sequence[float]
_EGG = (0, 52, 6, 30, 25, 9, 55, 0, 85, 10, 97, 30, 100, 52, 95, 78, 80, 94, 52, 100, 25, 92, 6, 72)
_RETRACTED = (
    0,
    46,
    6,
    20,
    22,
    4,
    38,
    9,
    55,
    14,
    72,
    8,
    88,
    6,
    98,
    26,
    99,
    55,
    86,
    86,
    55,
    100,
    24,
    92,
    6,
    70,
)
_GERM_BAND = (38, 24, 60, 18, 82, 26, 90, 52, 78, 78, 52, 84, 28, 78)
_FOLDS: dict[str, list[Stroke]] = {
    "1-3": [],
    "4-6": [(3, 50, 13, 20, 24, 5, 52, 22, 79, 52, 88, 82, 80, 94, 52, 82, 21, 50, 13)],
    "7-8": [(4, 36, 6, 30, 45, 27, 92), (4, 50, 2, 52, 18, 55, 34), (4, 62, 2, 64, 34, 76, 46, 80, 26)],
    "9-10": [(4, 30, 8, 38, 32, 52, 42, 60, 54, 50, 62), (3, 62, 38, 80, 44, 78, 64, 50, 70, 24, 64)],
    "11-12": [(5, 28, 8, 40, 38, 80, 50), *((3, x, 78, x, 86, x, 97) for x in range(24, 84, 8))],
    "13-16": [
        (3, 22, 68, 50, 76, 82, 66),
        (3, 24, 8, 30, 26, 24, 46),
        *((2, x, 60, x - 1, 78, x - 2, 98) for x in range(26, 90, 7)),
    ],
}
TISSUES: dict[str, dict[str, list[Stroke]]] = {
    "1-3": {"maternal": [(120, 10, 50, 50, 50, 90, 50)]},
    "4-6": {
        "gap": [(40, 50, 0, 50, 50, 50, 100)],
        "pole cell": [(12, 97, 36, 99, 50, 97, 64)],
        "mesoderm anlage in statu nascendi": [(22, 20, 84, 52, 94, 82, 86)],
    },
    "7-8": {"trunk mesoderm primordium P2": [(18, 30, 80, 60, 84, 88, 60, 80, 20)]},
    "9-10": {"trunk mesoderm primordium": [(16, *_GERM_BAND)]},
    "11-12": {"posterior midgut primordium": [(24, 56, 48, 66, 54, 76, 56)]},
    "13-16": {
        "ventral nerve cord": [(15, 18, 66, 32, 82, 56, 88, 78, 80)],
        "embryonic brain": [(28, 24, 24, 20, 32, 17, 48)],
        "embryonic midgut": [(42, 44, 46, 56, 50, 68, 44)],
    },
}
_STAIN = np.array([1.25, 1.3, 0.55])  # the optical density of NBT/BCIP in red, green and blue
_TISSUE = np.array([0.09, 0.09, 0.12])


def real_embryo_files() -> list[Path]:
    """One aligned BDGP image of each stage range."""
    return download(REAL_URL, REAL_FILES, folder="embryos")


def simulate_embryo(stage_range: str = "13-16", stained: Collection[str] = (), *, seed: int = 0) -> Pixels:
    """A drawing of an aligned embryo, with the `stained` ones of the range's `TISSUES` in blue."""
    random = np.random.default_rng(seed)

    def noise(scale: float) -> NDArray[np.float64]:
        field = ndimage.gaussian_filter(random.normal(size=PICTURE), scale)
        return field / field.std()

    def drawn(strokes: Sequence[Stroke], blur: float) -> NDArray[np.float64]:
        canvas = np.zeros(PICTURE, np.uint8)
        for width, *points in strokes:
            cv2.polylines(canvas, [_curve(points + random.normal(0, 1, len(points)))], False, 1, int(width))
        return ndimage.gaussian_filter(canvas.astype(float), blur)

    shape = _RETRACTED if stage_range == "13-16" else _EGG
    body = cv2.fillPoly(np.zeros(PICTURE, np.uint8), [_curve([*shape, *shape[:2]], closed=True)], 1)
    cover = ndimage.gaussian_filter(body.astype(float), 1)
    depth = 2 if stage_range == "13-16" else 1  # segments are grooved more deeply than early folds
    relief = depth * drawn(_FOLDS[stage_range], 1.5) + 0.1 * noise(7) + 0.11 * noise(1)
    # Interference contrast shows relief as light on one side and shade on the other.
    form = 1.2 + 0.6 * relief + 2 * sum(np.gradient(relief)) + 2 * (1 - ndimage.gaussian_filter(cover, 3))
    stain = drawn([stroke for name in stained for stroke in TISSUES[stage_range][name]], 5)
    stain = stain * random.uniform(0.6, 1) * (1 + 0.05 * noise(3)) + random.uniform(0.01, 0.08)
    density = np.maximum(form[..., None] * _TISSUE + stain[..., None] * _STAIN, 0.03)
    return np.rint(255 * (1 - cover[..., None] * (1 - np.exp(-density)))).astype(np.uint8)


def _curve(points: Sequence[float] | NDArray[np.float64], *, closed: bool = False) -> NDArray[np.int32]:
    corners = np.reshape(points, (-1, 2)) / 100 * np.subtract(PICTURE[::-1], 1)
    along = np.linspace(0, 1, len(corners))
    spline = make_interp_spline(along, corners, 3 if closed else 2, bc_type="periodic" if closed else None)
    return np.rint(spline(np.linspace(0, 1, 200))).astype(np.int32)


def lay_on_slide(
    embryo: Pixels, *, degrees: float = 20, neighbour: Pixels | None = None, seed: int = 0
) -> Pixels:
    """A 450 × 600 frame with the colour cut-out `embryo` turned on an unevenly lit slide."""
    random = np.random.default_rng(seed)
    rows, columns = 450, 600

    def placed(cutout: Pixels, turn: float, x: float, y: float) -> NDArray[np.float64]:
        centre = np.divide(cutout.shape[1::-1], 2)
        matrix = cv2.getRotationMatrix2D(centre.tolist(), turn, 400 / cutout.shape[1])
        matrix[:, 2] += (x, y) - centre
        return cv2.warpAffine(cutout, matrix, (columns, rows), borderValue=(255, 255, 255)) / 255

    y, x = np.mgrid[-1 : 1 : rows * 1j, -1 : 1 : columns * 1j]
    slope = random.uniform(-0.06, 0.06, 2)
    lamp = random.uniform(205, 235) * (1 + slope[0] * y + slope[1] * x - 0.04 * (x**2 + y**2))
    frame = lamp[..., None] * placed(embryo, degrees, columns / 2, rows / 2)
    if neighbour is not None:
        frame *= placed(neighbour, -25, columns - 40, rows - 10 if degrees > 0 else 10)
    return np.rint(frame + random.normal(0, 1.2, frame.shape)).clip(0, 255).astype(np.uint8)


def simulate_micrograph() -> Pixels:
    """A late embryo with its nervous system stained, lying askew, with a neighbour at the edge."""
    embryo = simulate_embryo("13-16", ["ventral nerve cord", "embryonic brain"])
    return lay_on_slide(embryo[:, ::-1], neighbour=simulate_embryo("4-6", ["gap"]))


def simulate_collection(folder: Path, count: int, *, seed: int = 0) -> Path:
    """Write `count` aligned embryos of all ranges, two a gene, and return their training table."""
    folder.mkdir(parents=True, exist_ok=True)
    examples = []
    for index in range(count):
        turn, stage_range = index // len(RANGES), RANGES[index % len(RANGES)]
        terms = tuple(name for bit, name in enumerate(TISSUES[stage_range]) if turn >> bit & 1)
        image = absolute(folder / f"embryo{index:04}.png")
        picture = simulate_embryo(stage_range, terms, seed=seed * count + index)
        Image.fromarray(picture).save(image, compress_level=1)
        stage = next(stage for stage in STAGES if range_of(stage) == stage_range)
        examples.append(Example(image, f"gene{seed}.{index // 2}", stage_range, stage, terms))
    write_examples(folder / "embryos.csv", examples)
    return folder / "embryos.csv"

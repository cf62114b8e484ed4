"""From the fluorescence on the slide to the camera's grey levels."""

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_mfish.samples.spread.chromatin import Floats
from napari_mfish.samples.spread.conditions import Conditions
from napari_mfish.samples.spread.slide import Planes


def capture(
    planes: Planes, frame: tuple[int, int], conditions: Conditions, rng: np.random.Generator
) -> tuple[NDArray[np.uint8], Floats]:
    """The 8-bit planes, and each paint's shift in rows and columns. `frame` is their shape at scale 1."""
    count, height, width = planes.shape
    # The pixel count changes how much noise is drawn, which must not change anything else.
    (camera,) = rng.spawn(1)

    def mottle(size: float) -> Planes:
        """A random field of about unit size, with blotches that far across at scale 1."""
        grid = rng.standard_normal([int(side / size) + 2 for side in frame], np.float32)
        return cv2.resize(grid, (width, height), interpolation=cv2.INTER_CUBIC)

    shifts = rng.uniform(-1, 1, (count, 2)) * conditions.shift * conditions.scale
    shifts[0] = 0
    neighbours = np.eye(count, k=1) + np.eye(count, k=-1)
    # DAPI is so much brighter than the paints that none of them shows in its short exposure.
    neighbours[0] = 0
    mixing = np.eye(count) + neighbours * conditions.bleed_through * rng.uniform(0.2, 1, (count, count))
    mixed = cv2.transform(np.dstack(list(planes)), mixing).transpose(2, 0, 1)
    lamp = 1 + 0.5 * conditions.unevenness * mottle(400)
    focus, scatter, grain = rng.uniform(0.7, 1.1), rng.uniform(0.3, 0.6), rng.uniform(0.18, 0.38)

    captured = np.empty(planes.shape, np.uint8)
    for index, (light, (down, right)) in enumerate(zip(mixed, shifts, strict=True)):
        # Paint binds in grains, and to the cytoplasm around the chromosomes. DAPI does little of either.
        roughness, haze, blur = (1, 1, 1.15) if index else (0.2, 0.3, 1)
        light = (light + 0.03 * haze) * np.maximum(1 + conditions.noise * grain * roughness * mottle(2), 0)
        light = cv2.GaussianBlur(light, (0, 0), focus * blur * conditions.scale)
        light = (1 - scatter) * light + scatter * _halo(light, frame)
        move = np.array([[1, 0, right], [0, 1, down]])
        light = cv2.warpAffine(light, move, (width, height), borderMode=cv2.BORDER_REPLICATE)
        background = cv2.normalize(mottle(260), None, 0, conditions.unevenness * haze, cv2.NORM_MINMAX)
        grey = np.maximum(rng.uniform(130, 175) * (light * lamp + background), 0) + rng.uniform(2, 12) * haze
        grey += conditions.noise * np.sqrt(1 + 0.06 * grey) * camera.standard_normal(grey.shape, np.float32)
        captured[index] = np.clip(grey + 0.5, 0, 255)
    return captured, shifts[1:]


def _halo(light: Planes, frame: tuple[int, int]) -> Planes:
    """Scattered light, near and far. It is smooth, so a small copy will do."""
    small = cv2.resize(light, (frame[1] // 3, frame[0] // 3), interpolation=cv2.INTER_LINEAR)
    halo = 0.8 * cv2.GaussianBlur(small, (0, 0), 1.1) + 0.4 * cv2.GaussianBlur(small, (0, 0), 5)
    return cv2.resize(halo, light.shape[::-1], interpolation=cv2.INTER_LINEAR)

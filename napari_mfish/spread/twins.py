"""Parting two homologues that touch so closely that neither outline nor colour shows the join."""

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.axis import trace_axis
from napari_mfish.spread.mixture import MOTTLED, mottling
from napari_mfish.spread.pixels import Pixels, Rows
from napari_mfish.spread.scale import cut_out

_MIDDLE = 0.38, 0.62  # homologues are of one length, so the join lies between these shares of the whole
_LONE, _PAIRED = (1.5, 0.2), (1.65, 0.4)
_SIDE_BY_SIDE = 1.45  # times the usual width


def are_twins(colours: NDArray[np.float32], size: float, lead: float, copies: int) -> bool:
    """Whether an object is two homologues. `size` is against its class's area, and `lead` is that class's
    in colour. A class's only chromosome is more readily taken for two than one that has a homologue."""
    least_size, least_lead = _LONE if copies == 1 else _PAIRED
    return size > least_size and lead > least_lead and mottling(colours) < MOTTLED


def part_twins(pixels: Pixels, rows: Rows, usual_width: float) -> NDArray[np.bool_]:
    """Which of `rows` belong to the first of the two."""
    places = pixels.places[rows]
    axis = trace_axis(places)
    if np.median(axis.widths) > _SIDE_BY_SIDE * usual_width:
        heading, offset = np.gradient(axis.points, axis=0)[axis.steps], places - axis.points[axis.steps]
        left = heading[:, 0] * offset[:, 1] > heading[:, 1] * offset[:, 0]
        # Where the two bend, the line cuts a tip off one of them, and that goes back to it.
        left = _largest_part(places, left)
        return ~_largest_part(places, ~left)
    contact = axis.sums(pixels.contact[rows, None])[:, 0] / np.maximum(axis.widths, 1)
    first, last = (int(share * axis.length) for share in _MIDDLE)
    return axis.steps <= first + contact[first : last + 1].argmax()


def _largest_part(places: NDArray[np.intp], chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    image, where = cut_out(places)
    image[where] = chosen
    parts = cv2.connectedComponents(image)[1][where]
    return parts == 1 + np.bincount(parts, minlength=2)[1:].argmax()


def usual_width(pixels: Pixels, chromosomes: list[Rows]) -> float:
    """The median width of a few of the larger chromosomes."""
    larger = sorted(chromosomes, key=len)[len(chromosomes) // 2 :][:7]
    return float(np.median([np.median(trace_axis(pixels.places[rows]).widths) for rows in larger]))

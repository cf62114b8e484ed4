"""Small pieces that the parts of the embryo panel share."""

import html

import numpy as np

from napari_mfish.embryo.images import Pixels

CAUTION_COLOUR = "#e08a00"
TABLES = "Tables (*.csv *.tsv *.txt)"


def plain_tip(text: str) -> str:
    """A tooltip that wraps, and shows a user's text as it is."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def in_colour(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 3 else np.broadcast_to(pixels[..., None], (*pixels.shape, 3))

"""The default model on images of other genes: as they are, laid on a field, and as raw microscope frames.

    python benchmarks/embryo_alignment.py EMBRYOS [--sheet OUTLINES.png]

EMBRYOS holds colour.csv and raw/. The sheet shows every raw frame with its outline and standard embryo.
"""

import argparse
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from napari_mfish.embryo.align import NOT_LATERAL, align
from napari_mfish.embryo.annotate import annotate
from napari_mfish.embryo.images import read_image
from napari_mfish.embryo.model import load_model
from napari_mfish.embryo.stages import RANGES
from napari_mfish.tables import read_table

DRAWS = 3


def on_field(embryo, random, *, pasted):
    """Turned at random, mirrored at random, on an uneven grey field that it covers or only dims."""
    embryo = embryo[:: random.choice([-1, 1])]
    side = int(random.uniform(380, 640))
    matrix = cv2.getRotationMatrix2D((160, 64), random.uniform(0, 360), 1)
    matrix[:, 2] += side / 2 - np.array([160, 64]) + random.uniform(-20, 20, 2)
    turned = cv2.warpAffine(np.ascontiguousarray(embryo), matrix, (side, side), borderValue=(255,) * 3)
    uneven = cv2.resize(random.normal(0, 12, (3, 3)), (side, side), interpolation=cv2.INTER_CUBIC)
    field = (random.uniform(150, 225) + uneven)[..., None]
    inside = ndimage.binary_fill_holes(turned.min(axis=2) < 250)[..., None]
    frame = np.where(inside, turned, field) if pasted else field * turned / 255
    return (frame + random.normal(0, 2, frame.shape)).clip(0, 255).astype(np.uint8)


def share_right(embryos, truths):
    readings = annotate(embryos, load_model())
    right = sum(bool(one) and one.likeliest == truth for one, truth in zip(readings, truths, strict=True))
    return f"{right} of {len(truths)}, {right / len(truths):.1%}"


def colour(folder):
    rows = [row.cells for row in read_table(folder / "colour.csv", required=["image", "view"]).rows]
    for views in (["dorsal", "ventral"], ["lateral"]):
        chosen = [row for row in rows if row["view"] in views]
        images, truths = (
            [read_image(folder / row["image"]) for row in chosen],
            [r["stage_range"] for r in chosen],
        )
        embryos = [align(image) for image in images]
        flagged = sum(NOT_LATERAL in embryo.notes for embryo in embryos)
        print(f"{' or '.join(views)}: {share_right(embryos, truths)} right; {flagged} called not lateral")
    for pasted in (True, False):
        random = np.random.default_rng(0)
        embryos = [align(on_field(image, random, pasted=pasted)) for image in images * DRAWS]
        print(
            f"lateral, {'pasted on' if pasted else 'dimming'} a field: {share_right(embryos, truths * DRAWS)}"
        )


def raw(folder, sheet):
    files = sorted((folder / "raw").glob("*.png"))
    frames = [read_image(file) for file in files]
    embryos = [align(frame) for frame in frames]
    for fact in dict.fromkeys(file.stem.rsplit("_", 1)[0] for file in files):
        own = [
            embryo for file, embryo in zip(files, embryos, strict=True) if file.stem.rsplit("_", 1)[0] == fact
        ]
        whole = [embryo for embryo in own if embryo.outline is not None]
        line = f"{fact}: {dict(Counter(embryo.kind.name for embryo in own))}"
        line += f", flips {[embryo.flip.name for embryo in whole]}"
        line += f", not lateral {sum(NOT_LATERAL in embryo.notes for embryo in whole)}"
        if fact.startswith("range"):
            line += f", range right in {share_right(whole, [RANGES[int(fact[-1]) - 1]] * len(whole))}"
        print(line)
    if sheet:
        page = Image.new("RGB", (11 * 180, 8 * 210), "white")
        for index, (file, frame, embryo) in enumerate(zip(files, frames, embryos, strict=True)):
            x, y = index % 11 * 180, index // 11 * 210
            page.paste(Image.fromarray(frame).resize((176, 130), Image.Resampling.BICUBIC), (x, y))
            pen = ImageDraw.Draw(page)
            pen.text((x + 2, y), f"{file.stem} {embryo.kind.name}", "red")
            if embryo.outline is not None:
                corners = (embryo.outline + 0.5) / frame.shape[:2] * (130, 176) + (y, x)
                pen.polygon(corners[:, ::-1].ravel().tolist(), outline="green")
                page.paste(Image.fromarray(embryo.picture).resize((176, 70)), (x, y + 132))
        page.save(sheet)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("embryos", type=Path)
    parser.add_argument("--sheet", type=Path)
    options = parser.parse_args()
    colour(options.embryos)
    raw(options.embryos, options.sheet)

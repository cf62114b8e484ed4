"""Made-up microscope frames with known outlines, put together from cut-out embryos."""

import math

import numpy as np
import torch
from embryo_augment import blur, chance, coordinates, draw, smooth_noise, uniform
from embryo_loop import DEVICE
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

ROWS, COLUMNS = 96, 128
MARGIN = 6  # pixels added around each cut-out


def cutouts(images: np.ndarray) -> Tensor:
    """For each embryo: its pixels, the same without the white fringe, and its depth inside the outline."""
    layers = []
    for image in np.pad(images, ((0, 0), (MARGIN, MARGIN), (MARGIN, MARGIN)), constant_values=1):
        inside = ndimage.binary_fill_holes(ndimage.binary_closing(image < 0.985, iterations=2))
        depth = ndimage.distance_transform_edt(inside) - ndimage.distance_transform_edt(~inside)
        depth = ndimage.gaussian_filter(depth, 0.9)
        if (depth > 3).sum() < 1000:
            continue
        nearest = ndimage.distance_transform_edt(depth < 1.3, return_distances=False, return_indices=True)
        palest = max(np.percentile(image[depth > 2], 85), 0.75)
        layers.append([image, image[tuple(nearest)] / palest, depth])
    return torch.tensor(np.array(layers), dtype=torch.float32, device=DEVICE)


def clutter(like: Tensor) -> Tensor:
    """Patterns that are no embryo: blotches, speckle, stripes, tiles and rings, from 0 to 1."""
    count = len(like)
    y, x = coordinates(*like.shape[2:])
    noise = sum(
        smooth_noise(like, rows, rows * 3 // 2) * uniform(count, 0, 1) ** 3 for rows in (3, 6, 12, 24, 48)
    )
    noise = noise / noise.std((2, 3), keepdim=True)
    stripes = (uniform(count, -30, 30) * x + uniform(count, -30, 30) * y + noise * chance(count, 0.5)).sin()
    rings = (torch.hypot(x + uniform(count, -1, 1), y * 0.75) * uniform(count, 3, 25)).cos()
    tiles = functional.interpolate(torch.randn(count, 1, 5, 7, device=DEVICE), like.shape[2:])
    pattern = noise * chance(count, 0.75)
    for other in (stripes, rings, tiles):
        pattern = pattern + 2 * other * chance(count, 0.2)
    pattern = ((pattern + uniform(count, -2, 2)) * uniform(count, -1, 2.5).exp()).sigmoid()
    return uniform(count, 0, 1).lerp(uniform(count, 0, 1), pattern)


def frames(sources: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """Frames, their masks of embryos and of embryos' cores, and their kinds (see `FRAME_KINDS`)."""
    fields = max(count // 7, 1)
    pick = uniform(count - fields, 0, 1)
    others = (pick > 0.7).long() + 2 * (pick > 0.86).long()
    kind = torch.cat([others, torch.full((fields, 1, 1, 1), 2, device=DEVICE)])
    edge = uniform(count, 0.2, 1.0)
    few = _frontmost(_placed(sources, others, slots=3), edge[:-fields])
    many = _frontmost(_placed(sources, kind[-fields:], slots=24), edge[-fields:])
    crowded = chance(fields, 0.5)
    many = [layer.lerp(_fourfold(layer), crowded) for layer in many]
    pixels, clear, depth, inside = (torch.cat(pair) for pair in zip(few, many, strict=True))
    frame = _photographed(pixels, clear, depth, inside)
    frame = frame.lerp(clutter(frame), (kind == 3) * chance(count, 0.85))
    frame = frame.lerp(blur(frame, 3), uniform(count, -0.2, 1))
    frame = frame + torch.randn_like(frame) * uniform(count, 0, 0.15) ** 2 * chance(count, 0.6)
    masks = torch.cat([inside > 0, depth > 3.5], dim=1).float()
    return (frame.clamp(0, 1) * 255).round() / 255, masks, kind.flatten()


def _fourfold(layer: Tensor) -> Tensor:
    """Four times as many embryos, of half the size."""
    half = functional.avg_pool2d(layer, 2)
    return torch.cat([torch.cat([half, half.flip(2)], 3), torch.cat([half.flip(2, 3), half.flip(3)], 3)], 2)


def _frontmost(layers: tuple[Tensor, ...], edge: Tensor) -> tuple[Tensor, ...]:
    """The layers of the embryo that lies on top at each pixel, and the depth inside any embryo."""
    pixels, clear, depth = layers
    depth = depth - edge
    rank = torch.arange(depth.shape[1], 0, -1, device=DEVICE).view(1, -1, 1, 1)
    front = ((depth > -0.5) * rank * 100 + depth).max(1, keepdim=True).indices
    return *(layer.gather(1, front) for layer in (pixels, clear, depth)), depth.amax(1, keepdim=True)


def _placed(sources: Tensor, kind: Tensor, *, slots: int) -> tuple[Tensor, ...]:
    """Each slot's three layers in the frame, (frame, slot, y, x). Slot 0 is the main embryo."""
    count = len(kind)

    def each(low: float, high: float) -> Tensor:
        return uniform(count * slots, low, high).view(count, slots, 1, 1)

    slot = torch.arange(slots, device=DEVICE).view(1, -1, 1, 1)
    whole, close, field = kind == 0, kind == 1, kind == 2
    turn = each(0, 2 * math.pi)
    turn = turn.lerp(each(-0.3, 0.3) + math.pi * each(0, 1).round(), chance(count, 0.5) * ~field)
    slim = each(0.33, 0.52)
    fitting = torch.minimum(
        COLUMNS / 2 / torch.hypot(turn.cos(), slim * turn.sin()),
        ROWS / 2 / torch.hypot(turn.sin(), slim * turn.cos()),
    )[:, :1]
    size = whole * fitting * (1 - 0.72 * uniform(count, 0, 1) ** 2) + close * uniform(count, 80, 170)
    half_length = (size + ~(whole | close) * uniform(count, 1.7, 3.1).exp()) * each(0.9, 1.0)

    def reach(direction: Tensor | float) -> Tensor:
        return half_length * torch.hypot((turn - direction).cos(), slim * (turn - direction).sin())

    room_x = (COLUMNS / 2 + 2 - reach(0.0)[:, :1]).abs() + 35 * close
    room_y = (ROWS / 2 + 2 - reach(math.pi / 2)[:, :1]).abs().clamp(max=30)
    bearing = each(0, 2 * math.pi)
    own_reach = half_length[:, :1] * torch.hypot(
        (turn[:, :1] - bearing).cos(), slim[:, :1] * (turn[:, :1] - bearing).sin()
    )
    distance = (own_reach + reach(bearing)) * each(0.8, 1.25) * (slot > 0)
    centre_x = torch.where(field, each(-64, 64), uniform(count, -1, 1) * room_x + distance * bearing.cos())
    centre_y = torch.where(field, each(-48, 48), uniform(count, -1, 1) * room_y + distance * bearing.sin())
    shown = torch.where(field, slot < uniform(count, 6, 45), (slot == 0) | ((slot < 3) & (each(0, 1) < 0.4)))
    y, x = coordinates(ROWS, COLUMNS)
    y, x = y * ROWS / 2 - centre_y, x * COLUMNS / 2 - centre_x
    along = (x * turn.cos() + y * turn.sin()) / half_length * 40 / (40 + MARGIN)
    across = (y * turn.cos() - x * turn.sin()) / (half_length * slim) * 16 / (16 + MARGIN)
    grid = torch.stack([along, across * each(-1, 1).sign()], dim=-1).flatten(0, 1)
    layers = functional.grid_sample(
        draw(sources, count * slots), grid, padding_mode="border", align_corners=False
    ).view(count, slots, 3, ROWS, COLUMNS)
    pixels, clear, depth = layers.unbind(2)
    clear = clear.clamp(min=0.01) ** each(-0.9, 0.5).exp() * (each(0.85, 1.03) - 0.25 * field)
    return pixels, clear, torch.where(shown & (kind != 3), depth, -10.0)


def _photographed(pixels: Tensor, clear: Tensor, depth: Tensor, inside: Tensor) -> Tensor:
    count = len(pixels)
    y, x = coordinates(ROWS, COLUMNS)
    vignette = (x + uniform(count, -0.6, 0.6)) ** 2 + (y + uniform(count, -0.6, 0.6)) ** 2
    uneven = smooth_noise(pixels, 2, 2) + blur(smooth_noise(pixels, 4, 5), 9) * chance(count, 0.5)
    lamp = 1.03 - 0.6 * uniform(count, 0, 1) ** 1.7
    lamp = lamp * (1 - uniform(count, -0.02, 0.14) * vignette + uniform(count, 0, 0.35) ** 2 * uneven)
    # Mounting medium and compression mottle the slide faintly, at every scale.
    mottle = sum(smooth_noise(pixels, rows, rows) * uniform(count, 0, 0.07) ** 2 for rows in (10, 24, 60))
    lamp = lamp.clamp(min=0.2) * (1 + mottle)
    cover = (inside * uniform(count, 0.7, 3) + 0.5).clamp(0, 1)
    # Interference contrast lights one side of an edge and shades the other; parts of the edge vanish.
    swell = blur((depth / 2).clamp(0, 1), 3)
    slope = (swell.roll(1, 2) - swell.roll(-1, 2)) * uniform(count, -1, 1)
    slope = slope + (swell.roll(1, 3) - swell.roll(-1, 3)) * uniform(count, -1, 1)
    rim = uniform(count, 0, 0.4) ** 2 * slope - uniform(count, 0, 0.45) ** 2 * (-2 * depth**2).exp()
    rim = rim * (0.8 + 0.6 * smooth_noise(pixels, 4, 5)).clamp(min=0)
    grain = smooth_noise(pixels, 64, 85) * uniform(count, 0, 0.17) ** 2
    through = 1 + cover * (clear + grain - 1)
    through = through.lerp(blur(blur(through, 3), 3), chance(count, 0.2))  # out of focus
    glow = blur(blur(through, 5), 7)
    through = through * (1 + rim) * (1 + (1 - cover) * (glow - 1) * uniform(count, -0.3, 0.7))
    dust = (smooth_noise(pixels, 24, 32) - uniform(count, 1.8, 4)).clamp(0, 0.5)
    # A figure may also hold a cut-out, pasted or multiplied onto a background.
    pasted = lamp.lerp(pixels * lamp.lerp(torch.ones_like(lamp), chance(count, 0.6)), cover)
    return (lamp * through * (1 - dust)).lerp(pasted, chance(count, 0.25))

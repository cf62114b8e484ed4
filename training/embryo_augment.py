"""Random changes to batches of grey images, (image, 1, y, x) from 0 to 1."""

import torch
from embryo_loop import DEVICE
from torch import Tensor
from torch.nn import functional


def uniform(count: int, low: float, high: float) -> Tensor:
    return torch.rand(count, 1, 1, 1, device=DEVICE) * (high - low) + low


def chance(count: int, probability: float) -> Tensor:
    return (uniform(count, 0, 1) < probability).float()


def draw(pool: Tensor, count: int) -> Tensor:
    return pool[torch.randint(len(pool), (count,), device=DEVICE)]


def smooth_noise(like: Tensor, rows: int, columns: int) -> Tensor:
    coarse = torch.randn(len(like), 1, rows, columns, device=DEVICE)
    return functional.interpolate(coarse, like.shape[2:], mode="bilinear", align_corners=True)


def blur(images: Tensor, size: int) -> Tensor:
    return functional.avg_pool2d(images, size, 1, size // 2, count_include_pad=False)


def coordinates(rows: int, columns: int) -> tuple[Tensor, Tensor]:
    """Pixel centres from -1 to 1, shaped to broadcast over a batch."""
    y, x = ((torch.arange(size, device=DEVICE) + 0.5) * 2 / size - 1 for size in (rows, columns))
    return y.view(1, 1, -1, 1), x.view(1, 1, 1, -1)


def warp_grid(images: Tensor, strength: float | Tensor) -> Tensor:
    """Where each pixel comes from, (image, x and y, y, x): a small turn, stretch, shift and bend."""
    count = len(images)
    y, x = coordinates(*images.shape[2:])
    turn = uniform(count, -0.07, 0.07)
    dx = uniform(count, -0.05, 0.05) * x + uniform(count, -0.03, 0.03) - turn * y / 2.5
    dy = uniform(count, -0.08, 0.08) * y + uniform(count, -0.06, 0.06) + turn * x * 2.5
    dx = dx + 0.02 * smooth_noise(images, 3, 6)
    dy = dy + 0.04 * smooth_noise(images, 3, 6)
    return torch.cat([x + strength * dx, y + strength * dy], dim=1)


def resample(images: Tensor, grid: Tensor) -> Tensor:
    darkness = functional.grid_sample(1 - images, grid.permute(0, 2, 3, 1), "bicubic", align_corners=False)
    return 1 - darkness.clamp(0, 1)


def warp(images: Tensor, strength: float | Tensor) -> Tensor:
    return resample(images, warp_grid(images, strength))


def silhouette(images: Tensor) -> Tensor:
    return ((1 - images) * 25).clamp(0, 1)


def recut(images: Tensor) -> Tensor:
    """Now and then, cut the embryo out as another outline would: with a rim of the slide, or too tightly."""
    count = len(images)
    inside = silhouette(images)
    level = blur(blur(inside, 3), 3) + 0.08 * smooth_noise(images, 3, 6)
    outline = ((level - uniform(count, 0.1, 0.65)) * 4 + 0.5).clamp(0, 1)
    on_slide = torch.minimum(images, images.lerp(uniform(count, 0.8, 0.95), 1 - blur(inside, 3)))
    return images.lerp(1 - outline * (1 - on_slide), chance(count, 0.25))


def relight(images: Tensor, strength: float) -> Tensor:
    """Change the depth of the stain, the lamp, the focus and the noise."""
    count = len(images)
    inside = silhouette(images)
    images = images.clamp(min=0.01) ** (strength * uniform(count, -0.4, 0.4)).exp()
    lamp = uniform(count, -0.08, 0.04) + 0.02 * smooth_noise(images, 2, 3)
    images = images * (1 + strength * lamp * inside)
    images = images.lerp(blur(images, 3), chance(count, 0.4) * uniform(count, -0.4, 0.7))
    noise = chance(count, 0.3) * uniform(count, 0, 0.01) * torch.randn_like(images)
    return (images + noise * inside).clamp(0, 1)


def vary(images: Tensor, *, shape: float = 1.0, light: float = 1.0) -> Tensor:
    return relight(warp(recut(images), shape * chance(len(images), 0.9)), light)

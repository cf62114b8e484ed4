"""The network that outlines the embryos in a frame and says what kind of frame it is."""

from itertools import pairwise

import numpy as np
import torch
from embryo_layers import Residual, contrasts, convolution
from embryo_loop import Job, half_precision
from embryo_scenes import cutouts, frames
from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (16, 32, 48, 64, 64)


class OutlineNetwork(nn.Module):
    """A U-Net. Gives logits for embryo and core at each pixel, and for the four kinds of frame."""

    def __init__(self) -> None:
        super().__init__()
        pairs = list(pairwise(WIDTHS))
        self.first = convolution(3, WIDTHS[0])
        self.down = nn.ModuleList(nn.Sequential(convolution(a, b, 2), convolution(b, b)) for a, b in pairs)
        self.bottom = Residual(WIDTHS[-1])
        self.up = nn.ModuleList(convolution(a + b, a) for a, b in reversed(pairs))
        self.masks = nn.Conv2d(WIDTHS[0], 2, 3, padding=1)
        self.kind = nn.Linear(2 * WIDTHS[-1], 4)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        levels = [self.first(contrasts(images).contiguous(memory_format=torch.channels_last))]
        for step in self.down:
            levels.append(step(levels[-1]))
        maps = self.bottom(levels.pop())
        kind = self.kind(torch.cat([maps.mean((2, 3)), maps.amax((2, 3))], dim=1))
        for step in self.up:
            maps = step(torch.cat([levels.pop(), functional.interpolate(maps, scale_factor=2.0)], dim=1))
        return self.masks(maps), kind


def outline_job(images: np.ndarray, *, steps: int, batch: int = 16) -> Job:
    network, sources = OutlineNetwork(), cutouts(images)

    def loss() -> Tensor:
        frame, masks, kinds = frames(sources, batch)
        with half_precision():
            mask_logits, kind_logits = network(frame)
        mask_loss = functional.binary_cross_entropy_with_logits(mask_logits.float(), masks)
        return mask_loss + 0.05 * functional.cross_entropy(kind_logits.float(), kinds, label_smoothing=0.02)

    return Job(network, loss, steps=steps, decay=0.03)

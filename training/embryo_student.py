"""The distilled network: it learns the stage and the terms, and to copy the teacher's maps.

A label tells little of what tissue looks like. The teacher gives thousands of numbers for each image.
"""

import numpy as np
import torch
from embryo_augment import chance, recut, relight, resample, uniform, warp_grid
from embryo_features import RANGES, STAGES, Batches, TermLabels, staging_loss, staging_targets
from embryo_layers import contrasts, trunk
from embryo_loop import Job, half_precision
from embryo_teacher import COMPONENTS, lessons
from torch import Tensor, nn
from torch.nn import functional

WIDTH, FEATURES, STEPS, BATCH = 16, 256, 2400, 32
COPYING = 20  # its weight in the loss
GAIN = 4  # LDA's shrinkage weighs features by their spread: this puts these level with the other networks'


class Student(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Conv2d(3, 2 * WIDTH, 5, 2, 2, bias=False),
            nn.BatchNorm2d(2 * WIDTH),
            nn.ReLU(inplace=True),
            *trunk(WIDTH)[2:],
            nn.Conv2d(6 * WIDTH, FEATURES, 1, bias=False),
            nn.BatchNorm2d(FEATURES),
            nn.ReLU(inplace=True),
        )
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(FEATURES, outputs))
        self.copy = nn.Linear(FEATURES, COMPONENTS)
        nn.init.zeros_(self.head[1].weight)

    def maps(self, images: Tensor) -> Tensor:
        return self.trunk(contrasts(images).contiguous(memory_format=torch.channels_last))

    def forward(self, images: Tensor) -> Tensor:
        return GAIN * self.maps(images).mean((2, 3))


def student_job(
    images: np.ndarray, stages: np.ndarray, ranges: np.ndarray, terms: TermLabels, taught: np.ndarray
) -> Job:
    """`taught` holds the teacher's maps of the images."""
    network, batches = Student(STAGES + RANGES + terms.parts.shape[1]), Batches(images, stages)
    targets, maps_to_copy = staging_targets(stages, ranges), lessons(taught)

    def loss() -> Tensor:
        chosen, partner = batches.pairs(BATCH)
        share = chance(BATCH, 0.5) * uniform(BATCH, 0, 0.5)
        shown = batches.images[chosen].lerp(batches.images[partner], share)
        grid = warp_grid(shown, 1.2 * chance(BATCH, 0.9))
        shown = relight(resample(recut(shown), grid), 0.7)
        # Warping the teacher's maps with the image saves running the teacher again.
        lesson = functional.grid_sample(
            maps_to_copy[chosen].lerp(maps_to_copy[partner], share),
            functional.avg_pool2d(grid, 8).permute(0, 2, 3, 1),
            padding_mode="border",
            align_corners=False,
        )
        with half_precision():
            maps = network.maps(shown)
            outputs = network.head(maps.mean((2, 3))).float()
            copied = network.copy(maps.permute(0, 2, 3, 1)).float()
        staging, staining = outputs.tensor_split([STAGES + RANGES], dim=1)
        return (
            staging_loss(staging, targets[chosen].lerp(targets[partner], share.view(-1, 1)))
            + terms.loss(staining, *terms.mixed(chosen, partner, share))
            + COPYING * functional.mse_loss(copied, lesson.permute(0, 2, 3, 1))
        )

    return Job(network, loss, steps=STEPS, rate=6e-3, decay=0.2)

"""The batches and the training loop."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.grafts import UNKNOWN

from .examples import Example
from .model import OriginNetwork

_BATCH, _RATE, _DECAY = 48, 5e-3, 0.05
_NOISE = 0.15
_UNTOUCHED_WEIGHT = 3  # they alone show the artefacts just as they are


def fit(examples: Sequence[Example], steps: int) -> OriginNetwork:
    torch.manual_seed(0)
    rng, network = np.random.default_rng(0), OriginNetwork().to(memory_format=torch.channels_last)
    pool = [one for one in examples for _ in range(_UNTOUCHED_WEIGHT if one.untouched else 1)]
    pool.sort(key=lambda one: len(one.kinds))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        # Chromosomes of like length need little padding.
        shares = np.abs(1 - np.abs(1 - rng.random() - rng.uniform(-0.08, 0.08, _BATCH)))
        *inputs, kinds = _batch([pool[int(share * (len(pool) - 1))] for share in shares], rng)
        inputs[0] = _disturbed(inputs[0])
        loss = functional.cross_entropy(network(*inputs), kinds, ignore_index=UNKNOWN, reduction="sum")
        optimiser.zero_grad()
        (loss / (10 * _BATCH)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
    return network


def _disturbed(steps: Tensor) -> Tensor:
    """So that the network cannot know a chromosome again."""
    inputs, present = steps[:, :-1], steps[:, -1:]
    inputs += (torch.randn(*inputs.shape[:3], 1) + torch.randn_like(inputs)) * _NOISE * present
    return steps


def _batch(examples: Sequence[Example], rng: np.random.Generator) -> tuple[Tensor, ...]:
    """Each runs from a random end."""
    length = (max(len(one.kinds) for one in examples) + 5) // 2 * 2
    swatches = np.stack([one.swatches for one in examples])
    steps = np.zeros((len(examples), *examples[0].steps.shape[:2], length), np.float32)
    is_host = np.zeros((len(examples), swatches.shape[2], length), np.float32)
    kinds = np.full((len(examples), length), UNKNOWN)
    for index, one in enumerate(examples):
        way, place = 2 * rng.integers(2) - 1, slice(2, 2 + len(one.kinds))
        steps[index, ..., place], kinds[index, place] = one.steps[..., ::way], one.kinds[::way]
        is_host[index, one.host] = 1
    planes = torch.tensor(steps).contiguous(memory_format=torch.channels_last)
    return planes, *map(torch.tensor, (swatches, is_host, kinds))

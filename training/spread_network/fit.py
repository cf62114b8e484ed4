"""The loss and the training loop."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from napari_mfish.spread.genome import OVERLAP

from .batches import Batches, cut_by_edge, dilate, look_up, per_piece, soften
from .examples import FLUORS, Target
from .model import Block, SpreadNetwork

_LOG_EVERY = 250


def fit(network: SpreadNetwork, batches: Batches, *, steps: int, batch_size: int) -> None:
    network.to(memory_format=torch.channels_last).train()
    # Muon converges in far fewer steps than Adam. It takes matrices, so it is given views of the filters.
    filters = [layer[0].weight for layer in network.modules() if isinstance(layer, Block)]
    matrices = [_as_matrix(weight.detach()) for weight in filters]
    others = [p for p in network.parameters() if not any(p is weight for weight in filters)]
    optimisers = [torch.optim.Muon(matrices, 0.01, weight_decay=0.03), torch.optim.AdamW(others, 5e-3)]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda step: min((step + 1) / 30, 1, 1.4 * (1 - step / steps)))
        for o in optimisers
    ]
    read, recent = torch.compile(_read), []
    for step in range(1, steps + 1):
        planes, targets, colours = batches.draw(batch_size)
        losses = _losses(*read(network, planes), targets, colours)
        network.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for matrix, weight in zip(matrices, filters, strict=True):
            matrix.grad = _as_matrix(weight.grad.contiguous(memory_format=torch.channels_last))
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        recent.append(losses.detach())
        if step % _LOG_EVERY == 0:
            print(step, torch.stack(recent).mean(0).cpu().numpy().round(3), flush=True)
            recent.clear()


def _as_matrix(filters: Tensor) -> Tensor:
    return filters.permute(0, 2, 3, 1).view(len(filters), -1)


def _read(network: SpreadNetwork, planes: Tensor) -> tuple[Tensor, Tensor]:
    """The planes are arranged as `napari_mfish.spread.network` does."""
    planes = torch.asinh(2 * planes)
    shared = planes[:, None, -2:].expand(-1, FLUORS, -1, -1, -1)
    paints = planes[:, :-2].unflatten(1, (2, FLUORS)).transpose(1, 2)
    with torch.autocast(planes.device.type, torch.bfloat16):
        shapes, painted = network(torch.cat([paints, shared], 2))
    return shapes.float(), painted.float()


def _cross_entropy(logits: Tensor, truth: Tensor, weight: Tensor) -> Tensor:
    each = functional.binary_cross_entropy_with_logits(logits, truth.float(), reduction="none")
    return (each * weight).sum() / weight.expand_as(each).sum().clamp(min=1)


def _losses(shapes: Tensor, painted: Tensor, targets: Tensor, colours: Tensor) -> Tensor:
    chromosome, overlap, contact, centromere = shapes.unbind(1)
    pieces, _, candidates, single = targets[:, : Target.OWNER].unbind(1)
    inside = pieces > 0
    near = dilate(inside, 5)
    highest, lowest = dilate(pieces, 5), -dilate(-torch.where(inside, pieces, OVERLAP), 5)
    touching = (highest > lowest) & (near > 0)

    # Of a chromosome's candidate places, the one most like a centromere is taken to be it.
    whole = (candidates > 0) & (pieces != OVERLAP)
    best = per_piece(pieces * whole, soften(centromere, 5), "amax")
    judged = (per_piece(pieces, whole.float(), "amax") > 0) & ~cut_by_edge(pieces)
    arms = inside & (candidates == 0) & (pieces != OVERLAP)

    # A short segment is a few pixels among many of another colour, so those count for more.
    (bits, levels), owners = colours.clamp(min=0).unbind(1), pieces[:, ::2, ::2]
    usual = torch.stack([look_up(per_piece(owners, bit, "mean"), owners) for bit in bits.unbind(1)], 1)
    known = (colours[:, 0] >= 0) & (owners[:, None] > 0)
    emphasis = known * (1 + 4 * ((bits - usual).abs() > 0.55))
    brightness = torch.asinh(levels / 0.35) / math.asinh(1 / 0.35)
    off_level = functional.smooth_l1_loss(painted[:, 1], brightness, reduction="none", beta=0.2)
    return torch.stack(
        [
            _cross_entropy(chromosome, inside, (0.3 + near) * (inside | (targets[:, Target.UNTRACED] == 0))),
            3 * _cross_entropy(overlap, pieces == OVERLAP, near),
            4 * _cross_entropy(contact, touching, near * (touching | ~inside | (single > 0))),
            0.07 * _cross_entropy(best, judged, judged),
            1.5 * _cross_entropy(centromere, torch.zeros_like(arms), arms),
            2 * _cross_entropy(painted[:, 0], bits, emphasis),
            3 * (off_level * emphasis).sum() / emphasis.sum().clamp(min=1),
        ]
    )

"""The networks behind the default features: some learn the embryo's form, and some the stain.

Form and stain are learnt apart because they want opposite things of a stain's depth: the one to ignore it,
the other to read it. The heads are thrown away; the two tiers of LDA take their place.
"""

import re
from dataclasses import dataclass

import numpy as np
import torch
from embryo_augment import blur, chance, coordinates, draw, silhouette, smooth_noise, uniform, vary
from embryo_layers import contrasts, trunk
from embryo_loop import DEVICE, Job, half_precision
from torch import Tensor, nn
from torch.nn import functional

STAGES, RANGES = 15, 6
ORGAN_SYSTEMS = (
    "mesoderm|muscle",
    "endoderm|midgut",
    "nerve|nervous|neur|glia|ventral ectoderm",
    "brain|procephalic|central nervous|visual",
    "ectoderm|epiderm",
    "hindgut|anal|intestine|rectum",
    "foregut|pharynx|esoph|proventr",
    "pole cell|germ cell|gonad",
    "sens",
)
FILLERS = {"embryonic", "larval", "in", "statu", "nascendi", "anlage", "primordium", "P2", "P3", "P4", "of"}


@dataclass(frozen=True)
class Recipe:
    """`mixed`, `spliced`, `blotched` and `doubled` are the shares of a batch that are changed so."""

    count: int
    width: int
    steps: int
    batch: int = 64
    decay: float = 0.1
    shape: float = 1.0
    light: float = 1.0
    mixed: float = 0.0
    spliced: float = 0.0
    blotched: float = 0.0
    doubled: float = 0.0


FORM = Recipe(
    count=2, width=24, steps=2700, decay=0.5, shape=1.5, light=1.2, mixed=0.7, spliced=0.25, blotched=0.3
)
STAIN = Recipe(count=2, width=16, steps=1000, light=0.5, mixed=0.7, doubled=0.3)


class Member(nn.Module):
    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.trunk = trunk(width)
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(6 * width, outputs))

    def forward(self, images: Tensor) -> Tensor:
        maps = self.trunk(contrasts(images).contiguous(memory_format=torch.channels_last))
        return self.head(maps.mean((2, 3)))


class FeatureNetwork(nn.Module):
    def __init__(self, members: list[Member]) -> None:
        super().__init__()
        self.trunks = nn.ModuleList(member.trunk for member in members)

    def forward(self, images: Tensor) -> Tensor:
        views = contrasts(images).contiguous(memory_format=torch.channels_last)
        return torch.cat([member(views).mean((2, 3)) for member in self.trunks], dim=1)


class Batches:
    """Draws images, each with a partner of the same stage."""

    def __init__(self, images: np.ndarray, stages: np.ndarray) -> None:
        self.images = torch.tensor(images[:, None], device=DEVICE)
        self.stages = torch.tensor(stages - 3, device=DEVICE)
        self.by_stage = self.stages.argsort()
        self.sizes = torch.bincount(self.stages, minlength=STAGES)
        self.starts = self.sizes.cumsum(0) - self.sizes

    def pairs(self, count: int, *, stages_apart: int = 0) -> tuple[Tensor, Tensor]:
        chosen = draw(self.by_stage, count)
        step = torch.randint(-stages_apart, stages_apart + 1, (count,), device=DEVICE)
        stage = (self.stages[chosen] + step).clamp(0, STAGES - 1)
        place = torch.randint(2**30, (count,), device=DEVICE) % self.sizes[stage]
        return chosen, self.by_stage[self.starts[stage] + place]


def staging_targets(stages: np.ndarray, ranges: np.ndarray) -> Tensor:
    """Development is continuous, so a neighbouring stage is less wrong than a far one."""
    near = np.exp(-2.3 * (np.arange(STAGES) - (stages[:, None] - 3)) ** 2.0) + 0.001
    targets = np.hstack([near / near.sum(1, keepdims=True), np.eye(RANGES)[ranges] * 0.98 + 0.02 / RANGES])
    return torch.tensor(targets, dtype=torch.float32, device=DEVICE)


def staging_loss(logits: Tensor, targets: Tensor) -> Tensor:
    stage_loss = functional.cross_entropy(logits[:, :STAGES], targets[:, :STAGES])
    return stage_loss + 0.5 * functional.cross_entropy(logits[:, STAGES:], targets[:, STAGES:])


class TermLabels:
    """`terms` is (image, term): 1 or 0, and NaN for a term of another range."""

    def __init__(self, terms: np.ndarray, names: list[str]) -> None:
        self.parts = torch.tensor(_parts(names, np.isnan(terms)), dtype=torch.float32, device=DEVICE)
        self.has = torch.tensor(np.nan_to_num(terms), dtype=torch.float32, device=DEVICE)
        self.asked = torch.tensor(~np.isnan(terms), dtype=torch.float32, device=DEVICE)
        self.frequency = (self.has.sum(0) + 1) / (self.asked.sum(0) + 2)

    def mixed(self, chosen: Tensor, partner: Tensor, share: Tensor) -> tuple[Tensor, Tensor]:
        """Each term's target and weight, for images blended with a `share` of their partners."""
        own, borrowed = self.asked[chosen] * (1 - share.view(-1, 1)), self.asked[partner] * share.view(-1, 1)
        weight = own + borrowed
        return (self.has[chosen] * own + self.has[partner] * borrowed) / (weight + 1e-6), weight

    def loss(self, outputs: Tensor, target: Tensor, weight: Tensor) -> Tensor:
        weight = weight * (self.frequency / 0.2).clamp(0.3, 1)
        weight = weight / weight.sum(1, keepdim=True).clamp(min=4).sqrt()
        logits = 0.4 * outputs @ self.parts.T + self.frequency.logit()
        losses = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
        return 5 * (losses * weight).sum() / weight.sum()


def form_job(images: np.ndarray, stages: np.ndarray, ranges: np.ndarray, recipe: Recipe) -> Job:
    network, batches, size = Member(recipe.width, STAGES + RANGES), Batches(images, stages), recipe.batch
    targets = staging_targets(stages, ranges)

    def loss() -> Tensor:
        chosen, partner = batches.pairs(size, stages_apart=1)
        share = chance(size, recipe.mixed) * uniform(size, 0, 0.5)
        shown = batches.images[chosen].lerp(batches.images[partner], share)
        blotch = (smooth_noise(shown, 5, 12) * 0.4 + uniform(size, -0.4, 0.1)).clamp(0, 0.7)
        shown = shown * (1 - chance(size, recipe.blotched) * blotch * silhouette(shown))
        other, (_, x) = draw(batches.by_stage, size), coordinates(32, 80)
        band = ((x - uniform(size, -1, 1)).abs() < uniform(size, 0.1, 0.6)) * chance(size, recipe.spliced)
        shown = vary(shown.lerp(batches.images[other], band), shape=recipe.shape, light=recipe.light)
        target = targets[chosen].lerp(targets[partner], share.view(size, 1))
        target = target.lerp(targets[other], band.mean(3).view(size, 1))
        with half_precision():
            logits = network(shown).float()
        return staging_loss(logits, target)

    return Job(network, loss, steps=recipe.steps, decay=recipe.decay)


def stain_job(images: np.ndarray, stages: np.ndarray, terms: TermLabels, recipe: Recipe) -> Job:
    network, batches, size = Member(recipe.width, terms.parts.shape[1]), Batches(images, stages), recipe.batch
    nn.init.zeros_(network.head[1].weight)

    def loss() -> Tensor:
        chosen, partner = batches.pairs(size)
        share = chance(size, recipe.mixed) * uniform(size, 0, 0.5)
        shown = batches.images[chosen].lerp(batches.images[partner], share)
        target, weight = terms.mixed(chosen, partner, share)
        # Two probes at once would stain what either stains.
        doubled = chance(size, recipe.doubled)
        shown = shown * (1 - doubled * silhouette(shown) * _stain(batches.images[partner]))
        target = torch.maximum(target, terms.has[partner] * doubled.view(-1, 1))
        weight = weight.lerp(weight * terms.asked[partner], doubled.view(-1, 1))
        shown = vary(shown, shape=recipe.shape, light=recipe.light)
        with half_precision():
            outputs = network(shown).float()
        return terms.loss(outputs, target, weight)

    return Job(network, loss, steps=recipe.steps, decay=recipe.decay)


def _stain(images: Tensor) -> Tensor:
    """The share of light that is lost, beyond what the embryo's pale tissue takes."""
    interior = images.masked_fill(blur(silhouette(images), 5) < 0.99, 0)
    pale = interior.flatten(1).topk(300).values[:, -1].view(-1, 1, 1, 1).clamp(min=0.8)
    return 1 - (images / pale).clamp(max=1)


def _parts(names: list[str], unasked: np.ndarray) -> np.ndarray:
    """(term, part). A term's logit is a sum over its parts: itself, its range, its words and its organs.

    So the few images of a midgut primordium share what the many of a midgut teach.
    """
    owned = [
        {f"term {index}", f"range {unasked[:, index].argmin()}"}
        | set(re.split("[ /]", name)) - FILLERS
        | {system for system in ORGAN_SYSTEMS if re.search(system, name)}
        for index, name in enumerate(names)
    ]
    vocabulary = sorted(set().union(*owned))
    return np.array([[part in parts for part in vocabulary] for parts in owned])

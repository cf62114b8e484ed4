"""Random crops of the examples, made more crowded, more rearranged and worse stained than they were."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from napari_mfish.spread.genome import OVERLAP

from .examples import FLUORS, TILE, UNKNOWN, Example, Target

CROP = 112
PASTED = 128  # added to a pasted piece's number; a cell has fewer pieces than this


class Crops(NamedTuple):
    """`planes` and `targets` are (crop, channel, y, x). `colours` are (crop, 2, fluor, y / 2, x / 2)."""

    planes: Tensor
    targets: Tensor
    colours: Tensor


class Batches:
    """Draws from `examples`, in proportion to `weights`, on torch's default device."""

    def __init__(self, examples: Sequence[Example], weights: Sequence[float]) -> None:
        self.planes = torch.cat([torch.as_tensor(e.planes) for e in examples], 1).float()[None]
        self.targets = torch.cat([torch.as_tensor(e.targets) for e in examples], 1)
        self.colours = torch.as_tensor(np.stack([example.colours for example in examples]))
        self.weights = torch.tensor(weights)
        self.centres = torch.as_tensor(np.stack([_centres(example) for example in examples]))

    def draw(self, count: int) -> Crops:
        chosen = torch.multinomial(self.weights, count, replacement=True)
        zoom = _factors(0.17, count)
        return _restain(*_translocate(*_paste(self._crop(chosen, zoom), self._crop(chosen, zoom))))

    def _crop(self, chosen: Tensor, zoom: Tensor) -> Crops:
        count = len(chosen)
        angle = torch.rand(count) * 2 * math.pi
        turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(count, 2, 2)
        stretch = zoom[:, None] * _factors(0.06, count, 2)
        stretch[:, 0] *= torch.randint(2, (count,)) * 2 - 1
        side = torch.arange(CROP) - CROP / 2
        offsets = torch.einsum("nij,pj->npi", turn * stretch[:, None], torch.cartesian_prod(side, side))
        centres = self.centres[chosen, torch.randint(self.centres.shape[1], (count,))]
        y, x = (offsets + centres[:, None]).clamp(0, TILE - 1).view(count, CROP, CROP, 2).unbind(-1)
        y = y + TILE * chosen[:, None, None]
        grid = torch.stack([x / (TILE - 1), y / (self.targets.shape[1] - 1)], -1) * 2 - 1
        planes = functional.grid_sample(self.planes, grid.flatten(0, 1)[None], align_corners=True)
        places = y.round().long() * TILE + x.round().long()
        targets = self.targets.flatten(1)[:, places].transpose(0, 1).long().contiguous()
        colours = self.colours[chosen[:, None, None], targets[:, Target.ORIGIN, ::2, ::2]]
        planes = planes.view(-1, count, CROP, CROP).transpose(0, 1).contiguous()
        return Crops(planes, targets, colours.permute(0, 3, 4, 1, 2).contiguous())


def per_piece(pieces: Tensor, values: Tensor, how: str) -> Tensor:
    """`values` reduced over each piece, as (crop, piece number)."""
    table = torch.zeros(len(pieces), OVERLAP + 1, dtype=values.dtype)
    return table.scatter_reduce(1, pieces.flatten(1), values.flatten(1), how, include_self=False)


def look_up(table: Tensor, pieces: Tensor) -> Tensor:
    return table.gather(1, pieces.flatten(1)).view_as(pieces)


def cut_by_edge(pieces: Tensor) -> Tensor:
    edge = functional.pad(torch.zeros(len(pieces), CROP - 2, CROP - 2), (1, 1, 1, 1), value=1)
    return per_piece(pieces, edge, "amax") > 0


def dilate(image: Tensor, size: int) -> Tensor:
    return _over_square(torch.maximum, image, size)


def _over_square(combine: Callable[[Tensor, Tensor], Tensor], image: Tensor, size: int) -> Tensor:
    """Combine each pixel's neighbours, row-wise and then column-wise: torch's pooling is slow on a CPU."""
    image = functional.pad(image.float(), (size // 2,) * 4, mode="replicate")
    for axis in (-1, -2):
        image = reduce(combine, (image.narrow(axis, start, CROP) for start in range(size)))
    return image


def _centres(example: Example) -> np.ndarray:
    """Places to crop around: mostly chromosomes, and some whatever else is bright."""
    rng = np.random.default_rng(0)
    pieces = example.targets[Target.PIECE]
    dapi, haze = example.planes[-2:].astype(float).clip(0, 1)
    others = (dapi**3 + 0.1 * haze**3) * (example.targets[Target.OWNER] == 0) + 2e-5
    on_chromosomes = rng.choice(np.argwhere(pieces), 800)
    elsewhere = np.transpose(np.divmod(rng.choice(others.size, 200, p=others.ravel() / others.sum()), TILE))
    return (np.concatenate([on_chromosomes, elsewhere]) + rng.normal(0, 12, (1000, 2))).astype(np.float32)


def _factors(deviation: float, *shape: int) -> Tensor:
    return (deviation * torch.randn(*shape)).exp()


def _chance(probability: float, *shape: int) -> Tensor:
    return torch.rand(*shape) < probability


def soften(image: Tensor, size: int = 3) -> Tensor:
    return _over_square(torch.add, image, size) / size**2


def _paste(crops: Crops, donors: Crops) -> Crops:
    """Drop lone chromosomes from elsewhere in the same cell onto the crop, to touch and to cross."""
    (planes, targets, colours), (other_planes, others, other_colours) = crops, donors
    count, below, above = len(planes), targets[:, Target.PIECE], others[:, Target.PIECE]
    covered = per_piece(above, (below > 0).float(), "mean")
    wanted = (covered < 0.04) | (covered < 0.6) & (torch.rand(count, OVERLAP + 1) > 0.55 + 0.6 * covered)
    wanted &= torch.rand(count, OVERLAP + 1) < 1.8 * torch.rand(count, 1) - 0.2
    halo = look_up(wanted, others[:, Target.OWNER]) & (others[:, Target.ALONE] > 0)
    added = halo & (above > 0)
    # Chromosomes only touch, and are not marked as crossing, until they share more than their rims.
    shared = added & (below > 0)
    crossing = shared & (dilate(-dilate(-shared.float(), 5), 9) > 0)
    on_top = (added & (below == 0)) | (shared & (other_planes[:, -2] > planes[:, -2]))

    extra = other_planes * soften(halo)[:, None]
    extra[:, -1] = 0
    planes = planes + extra - 0.5 * torch.minimum(planes, extra).clamp(min=0)
    others = others.clone()
    others[:, [Target.PIECE, Target.OWNER]] += PASTED
    targets = torch.where(on_top[:, None], others.clamp(max=OVERLAP), targets)
    targets[:, Target.PIECE].masked_fill_(crossing, OVERLAP)
    both = torch.where(
        torch.minimum(colours, other_colours) < 0, UNKNOWN, torch.maximum(colours, other_colours)
    )
    colours = torch.where(_halved(crossing), both, torch.where(_halved(on_top), other_colours, colours))
    return Crops(planes, targets, colours)


def _halved(image: Tensor) -> Tensor:
    """(crop, y, x) in the shape of the colours."""
    return image[:, None, None, ::2, ::2]


def _translocate(planes: Tensor, targets: Tensor, colours: Tensor) -> Crops:
    """Give an end or a band of some chromosomes another colour, by rotating the paints there."""
    count, owners, along = len(planes), targets[:, Target.OWNER], targets[:, Target.ALONG]
    each = (count, OVERLAP + 1)
    length = (7 * 7 ** torch.rand(each)).long()
    start = torch.where(_chance(0.4, *each), 0, 100 - length)
    start = torch.where(_chance(0.25, *each), torch.randint(15, 60, each), start)
    chosen = _chance(0.15, *each)
    chosen[:, [0, OVERLAP]] = False
    offset = along - look_up(start, owners)
    moved = look_up(chosen, owners) & (offset >= 0) & (offset < look_up(length, owners))
    turn = int(torch.randint(1, FLUORS, ()))
    paints = planes[:, :-2].unflatten(1, (2, FLUORS))
    blend = soften(soften(moved, 5))[:, None, None]
    planes = torch.cat([torch.lerp(paints, paints.roll(turn, 2), blend).flatten(1, 2), planes[:, -2:]], 1)
    return Crops(planes, targets, torch.where(_halved(moved), colours.roll(turn, 2), colours))


def _restain(planes: Tensor, targets: Tensor, colours: Tensor) -> Crops:
    count = len(planes)
    paints, dapi, haze = planes[:, :-2].unflatten(1, (2, FLUORS)), planes[:, -2:-1], planes[:, -1:]
    each = (count, 1, FLUORS, 1, 1)

    def field(deviation: float, channels: int) -> Tensor:
        return functional.interpolate(_factors(deviation, count, channels, 3, 3), CROP, mode="bilinear")

    # Some fluors stain only a chromosome's rim, and some planes are out of focus or slightly shifted.
    paints = paints.clone()
    rimmed, blurred = (_chance(share, count, 1, FLUORS).expand(-1, 2, -1) for share in (0.06, 0.15))
    if rimmed.any():
        smooth = soften(paints[rimmed])
        paints[rimmed] += 1.3 * (dilate(smooth, 3) - (-dilate(-smooth, 5)).clamp(min=0)) - smooth
    if blurred.any():
        paints[blurred] = 0.3 * paints[blurred] + 0.7 * soften(paints[blurred], 5)
    for shift in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        moved = _chance(0.08, count, 1, FLUORS).expand(-1, 2, -1)
        paints[moved] = paints[moved].roll(shift, (-2, -1))

    levels = [look_up(_factors(0.2, count, OVERLAP + 1), targets[:, Target.OWNER]) for _ in range(FLUORS)]
    paints = paints * soften(levels := torch.stack(levels, 1))[:, None]
    colours[:, 1] *= levels[..., ::2, ::2]
    bleed = 0.1 * torch.randn(count, FLUORS, FLUORS) * _chance(0.25, count, FLUORS, FLUORS)
    paints = (
        paints + torch.einsum("nij,nkjyx->nkiyx", bleed, paints) + 0.1 * torch.randn(*each) * dapi[:, None]
    )
    grain = torch.randn(count, 1, FLUORS, CROP, CROP)
    grain = torch.lerp(grain, 2 * soften(grain[:, 0])[:, None], torch.rand(*each))
    paints = paints + grain * 0.25 * torch.rand(*each) ** 3
    paints = paints * (_factors(0.15, *each) * field(0.15, FLUORS)[:, None] * field(0.2, 1)[:, None])

    # Where every chromosome has one colour, the outline alone must part them, as it must for homologues.
    alike = _chance(0.06, count)
    paints[alike] = paints[alike].amax(2, keepdim=True) * _chance(0.5, *each)[alike] + 0.05 * grain[alike]
    colours[alike] = UNKNOWN

    dapi = dapi.sign() * (2 * dapi.abs()) ** _factors(0.15, count, 1, 1, 1) / 2
    dapi = torch.lerp(dapi, soften(soften(dapi)), torch.rand(count, 1, 1, 1) * 1.4 - 0.5)
    dapi = dapi * field(0.15, 1) + torch.randn_like(dapi) * 0.06 * torch.rand(count, 1, 1, 1) ** 3
    # Now and then a chromosome takes the counterstain poorly.
    dimming = 1 - _chance(0.04, count, OVERLAP + 1) * torch.rand(count, OVERLAP + 1) * 0.65
    dimming[:, 0] = 1
    dapi = dapi * soften(look_up(dimming, targets[:, Target.OWNER]))[:, None]
    haze = haze * _factors(0.3, count, 1, 1, 1)
    return Crops(torch.cat([paints.flatten(1, 2), dapi, haze], 1), targets, colours)

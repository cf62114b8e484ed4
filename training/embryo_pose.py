"""The network that says which way a cut-out faces, whether it is a lateral view, and whether an embryo."""

import numpy as np
import torch
from embryo_augment import blur, chance, coordinates, draw, silhouette, smooth_noise, uniform, vary, warp
from embryo_layers import contrasts, trunk
from embryo_loop import DEVICE, Job, half_precision
from embryo_scenes import clutter
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 16
FIRST_FOLDED_STAGE = 7  # younger embryos look alike from every side


class PoseNetwork(nn.Module):
    """Six logits: as is, upside down, back to front, both; not lateral; no embryo."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = trunk(WIDTH)
        self.head = nn.Linear(6 * WIDTH, 6)

    def forward(self, images: Tensor) -> Tensor:
        maps = self.trunk(contrasts(images).contiguous(memory_format=torch.channels_last))
        return self.head(maps.mean((2, 3)))


def pose_job(images: np.ndarray, stages: np.ndarray, lateral: np.ndarray, *, steps: int) -> Job:
    network = PoseNetwork()
    pixels = torch.tensor(images[:, None], device=DEVICE)
    sides, others = pixels[lateral], pixels[~lateral & (stages >= FIRST_FOLDED_STAGE)]
    folded = pixels[lateral & (stages >= FIRST_FOLDED_STAGE)]
    twins = _lookalikes(folded)
    places = torch.arange(len(folded), device=DEVICE)
    # The batch: real lateral views, spliced lateral views, spliced symmetric views, real ones, clutter.
    sizes = (80, 12, 20, 2, 14)
    part = torch.repeat_interleave(torch.arange(5), torch.tensor(sizes)).to(DEVICE)
    count = sum(sizes)

    def spliced(size: int, *, symmetric: bool) -> Tensor:
        """Few dorsal and ventral views are at hand, so make some from like halves of two embryos.

        Lateral views are spliced too, or the seam would give the answer away.
        """
        chosen = draw(places, size)
        upper, lower = folded[chosen], folded[twins[chosen]]
        lower = warp(lower.lerp(upper, chance(size, 0.4)), 0.7)
        if symmetric:
            ventral = chance(size, 0.6)
            upper, lower = upper.lerp(upper.flip(2), ventral), lower.flip(2).lerp(lower, ventral)
        y, _ = coordinates(32, 80)
        return upper.lerp(lower, (y * 8 + smooth_noise(upper, 2, 5)).sigmoid())

    def no_embryos(size: int) -> Tensor:
        shapes = draw(sides, size)
        outline = (blur(silhouette(shapes), 3) * 2 - 0.7).clamp(0, 1)
        outline = outline.lerp((smooth_noise(shapes, 4, 8) * 9 + 4).clamp(0, 1), chance(size, 0.25))
        outline = outline.lerp(torch.ones_like(outline), chance(size, 0.15))
        filling = clutter(shapes)
        # A blank oval could be an egg, so give it something that no egg has.
        blank = (filling.std((2, 3), keepdim=True) < 0.04).float()
        filling = filling.lerp(filling + uniform(size, 0.08, 0.3) * torch.randn_like(filling), blank)
        return 1 - outline * (1 - filling.clamp(0, 1))

    def loss() -> Tensor:
        batch = [
            draw(sides, sizes[0]),
            spliced(sizes[1], symmetric=False),
            spliced(sizes[2], symmetric=True),
            draw(others, sizes[3]),
            no_embryos(sizes[4]),
        ]
        shown = vary(torch.cat(batch), shape=1.2, light=1.5)
        upside_down, reversed_ = chance(count, 0.5), chance(count, 0.5)
        shown = shown.lerp(shown.flip(2), upside_down)
        shown = shown.lerp(shown.flip(3), reversed_)
        with half_precision():
            logits = network(shown).float()
        symmetric, embryo = ((part == 2) | (part == 3)).float(), (part < 4).float()
        down = upside_down.flatten().lerp(torch.full_like(embryo, 0.5), symmetric)
        back = reversed_.flatten()
        facing = torch.stack([(1 - down) * (1 - back), down * (1 - back), (1 - down) * back, down * back], 1)
        facing_loss = functional.cross_entropy(logits[:, :4], facing, reduction="none")
        view_loss = functional.binary_cross_entropy_with_logits(logits[:, 4], symmetric, reduction="none")
        clutter_loss = functional.binary_cross_entropy_with_logits(logits[:, 5], 1 - embryo)
        return ((facing_loss + view_loss) * embryo).mean() + clutter_loss

    return Job(network, loss, steps=steps)


def _lookalikes(images: Tensor) -> Tensor:
    flat = blur(images, 3).flatten(1)
    return torch.cdist(flat, flat).fill_diagonal_(torch.inf).argmin(1)

"""What DINOv2 (Oquab et al. 2023) sees in each embryo. It is too large to ship, so a student copies it."""

import numpy as np
import torch
from embryo_loop import DEVICE
from torch import Tensor
from torch.nn import functional

TEACHER = "facebook/dinov2-small"
COMPONENTS = 192
_LAYERS = (4, 8)  # later ones tell more about everyday objects, and less about embryos
_PATCH, _GRID = 14, (8, 20)


@torch.no_grad()
def teacher_maps(images: np.ndarray) -> np.ndarray:
    """(image, map, 4, 10) for grey images from 0 to 1."""
    from transformers import AutoModel

    teacher = AutoModel.from_pretrained(TEACHER).to(DEVICE, torch.bfloat16).eval()
    del teacher.encoder.layer[max(_LAYERS) :]
    maps = []
    for grey in torch.tensor(images[:, None], device=DEVICE).split(8):
        grey = (grey - grey.mean((2, 3), keepdim=True)) / (grey.std((2, 3), keepdim=True) + 0.03)
        grey = functional.interpolate(grey, [_PATCH * side for side in _GRID], mode="bicubic")
        states = teacher(grey.expand(-1, 3, -1, -1).bfloat16(), output_hidden_states=True).hidden_states
        patches = [states[layer][:, 1:].float() for layer in _LAYERS]
        patches = torch.cat([functional.layer_norm(one, one.shape[2:]) for one in patches], dim=2)
        maps.append(functional.avg_pool2d(patches.mT.unflatten(2, _GRID), 2).half().cpu())
    return torch.cat(maps).numpy()


def lessons(maps: np.ndarray) -> Tensor:
    """How each embryo departs from the average one, as principal components that are half whitened."""
    centred = torch.tensor(maps, dtype=torch.float32, device=DEVICE)
    centred -= centred.mean(0)
    places = (centred / centred.std((0, 2, 3), keepdim=True)).permute(0, 2, 3, 1)
    variances, axes = torch.linalg.eigh(places.flatten(0, 2).T.cov())
    components = places @ (axes[:, -COMPONENTS:] * variances[-COMPONENTS:] ** -0.25)
    return (components / components.std()).permute(0, 3, 1, 2).contiguous()

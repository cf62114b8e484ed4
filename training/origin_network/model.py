"""The network. Every fluor and every class passes through the same layers, so it serves any kit."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.onnx_export import save_at_half_precision

INPUTS, WIDTH, TRAITS = 19, 32, 8
_ABSENT = -30  # the log odds of a class that the cell lacks


class Layer(nn.Module):
    """Each fluor looks along the axis, and hears what the other fluors see."""

    def __init__(self, reach: int) -> None:
        super().__init__()
        self.along = nn.Conv2d(WIDTH, WIDTH, (1, 3), padding=(0, reach), dilation=(1, reach))
        self.pooled, self.out = nn.Conv2d(2 * WIDTH, WIDTH, 1), nn.Conv2d(WIDTH, WIDTH, 1)

    def forward(self, maps: Tensor) -> Tensor:
        others = self.pooled(torch.cat([maps.mean(2, keepdim=True), maps.amax(2, keepdim=True)], 1))
        return self.out(functional.relu(self.along(maps) + others))


class OriginNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Conv2d(INPUTS, WIDTH, (1, 4), (1, 2), (0, 1)), nn.ReLU())
        self.layers = nn.ModuleList(map(Layer, (1, 2, 3, 1, 2)))
        self.last = nn.Conv2d(WIDTH, TRAITS + 1, 1)
        self.traits = nn.Sequential(nn.Conv2d(2, WIDTH, 1), nn.Tanh(), nn.Conv2d(WIDTH, TRAITS, 1))

    def forward(self, steps: Tensor, swatches: Tensor, is_host: Tensor) -> Tensor:
        """(batch, class, step) log odds, from (batch, input, fluor, step), (batch, 3, class, fluor) and
        (batch, class, step). Each step says which traits of a swatch it wants in each fluor."""
        present = steps[:, -1:, :1, ::2]
        maps = self.first(steps) * present
        for layer in self.layers:
            maps = maps + layer(maps) * present
        said = functional.interpolate(self.last(maps), scale_factor=(1.0, 2.0), mode="bilinear")
        traits = 3 * self.traits(2 * swatches[:, :2] - 1)
        fits = traits.transpose(1, 2).flatten(2) @ said[:, :-1].flatten(1, 2)
        odds = fits - (fits * is_host).sum(1, keepdim=True) + 2 * said[:, -1].mean(1, keepdim=True) - 5
        seen = swatches[:, 2, :, :1]
        return (odds * seen + _ABSENT * (1 - seen)) * (1 - is_host)


def export(network: OriginNetwork, path: Path) -> None:
    example = torch.zeros(1, INPUTS, 5, 16), torch.zeros(1, 3, 24, 5), torch.zeros(1, 24, 16)
    sizes = {
        "steps": {2: "fluor", 3: "step"},
        "swatches": {2: "class", 3: "fluor"},
        "is_host": {1: "class", 2: "step"},
    }
    torch.onnx.export(
        network.eval(), example, path, input_names=list(sizes), dynamic_axes=sizes, dynamo=False
    )
    save_at_half_precision(onnx.load(path), path)

"""Layers that the three embryo networks share, and their export."""

import io
from pathlib import Path

import onnx
import torch
from embryo_augment import blur
from onnx_export import save_at_half_precision
from torch import Tensor, nn


def contrasts(images: Tensor) -> Tensor:
    """Three views of a grey image: its darkness, the same at a standard contrast, and its local detail."""
    centred = images.mean((2, 3), keepdim=True) - images
    spread = centred.square().mean((2, 3), keepdim=True).sqrt()
    detail = blur(images, 5) - images
    local = detail / (blur(detail.abs(), 7) + 0.004)
    return torch.cat([(0.8 - images) * 4, centred / (spread + 0.01), local], dim=1)


def convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(convolution(width, width), convolution(width, width))

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.branch(maps)


class Place(nn.Module):
    """A learnt offset for each place in an aligned embryo: anatomy is where the stain lies."""

    def __init__(self, width: int, rows: int, columns: int) -> None:
        super().__init__()
        self.offset = nn.Parameter(torch.zeros(1, width, rows, columns))

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.offset.to(maps.dtype)


def trunk(width: int) -> nn.Sequential:
    """From the `contrasts` of a 32 × 80 embryo to 6 × `width` maps of 4 × 10."""
    return nn.Sequential(
        convolution(3, width),
        convolution(width, 2 * width, 2),
        Residual(2 * width),
        Place(2 * width, 16, 40),
        convolution(2 * width, 4 * width, 2),
        Residual(4 * width),
        Place(4 * width, 8, 20),
        convolution(4 * width, 6 * width, 2),
        Residual(6 * width),
    )


def export(network: nn.Module, shape: tuple[int, int], path: Path, *, any_size: bool = False) -> None:
    """Write an ONNX file whose larger weights are stored in half precision."""
    axes = {0: "image", 2: "y", 3: "x"} if any_size else {0: "image"}
    network = network.cpu().to(memory_format=torch.contiguous_format).eval()
    exported = io.BytesIO()
    example = (torch.rand(2, 1, *shape),)
    torch.onnx.export(
        network, example, exported, input_names=["grey"], dynamic_axes={"grey": axes}, dynamo=False
    )
    save_at_half_precision(onnx.load_from_string(exported.getvalue()), path)

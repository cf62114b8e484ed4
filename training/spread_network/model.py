"""The network. Every paint passes through the same layers, so it knows no kit and takes any number."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.onnx_export import save_at_half_precision

SHAPE_MAPS = 4  # chromosome, overlap, contact and centromere


class Block(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        layer = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
        super().__init__(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def halve(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(Block(inputs, outputs, stride=2), Block(outputs, outputs))


class Double(nn.Module):
    """Doubles a coarse map's size and merges it into a fine one."""

    def __init__(self, coarse: int, fine: int) -> None:
        super().__init__()
        self.narrow, self.merge = Block(coarse, fine, 1), Block(fine, fine)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.merge(functional.interpolate(self.narrow(coarse), scale_factor=2.0) + fine)


class SpreadNetwork(nn.Module):
    """Two U-nets: one over the cell as a whole, and a slim one that runs once for each paint."""

    def __init__(self) -> None:
        super().__init__()
        self.paint2, self.paint4, self.paint8 = Block(3, 16, 4, 2), halve(16, 32), halve(32, 32)
        self.dapi2 = Block(2, 32, 6, 2)
        self.pooled2, self.pooled4 = Block(32, 32, 1), Block(64, 48, 1)
        self.cell2, self.cell4, self.cell8 = Block(32, 32), halve(32, 48), halve(48, 80)
        self.cell16 = nn.Sequential(halve(80, 96), Block(96, 96))
        self.up8, self.up4, self.up2 = Double(96, 80), Double(80, 48), Double(48, 32)
        self.shapes = nn.Conv2d(32, 4 * SHAPE_MAPS, 3, padding=1)
        self.told8, self.told4, self.told2 = Block(80, 32, 1), Block(48, 32, 1), Block(32, 16, 1)
        self.paint_deep = nn.Sequential(Block(32, 32), Block(32, 32))
        self.paint_up4, self.paint_up2 = Double(32, 32), Double(32, 16)
        self.painted = nn.Conv2d(16, 2, 1)
        nn.init.constant_(self.shapes.bias, -2)  # most pixels are none of these things

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """Maps of (batch, fluor, plane, y, x), whose planes are paint, mixed paint, DAPI and haze.

        They are logits (batch, shape map, y, x), and (batch, 2, fluor, y / 2, x / 2): the logit that the
        fluor is on, and its brightness in the class.
        """
        batch, fluors = planes.shape[:2]

        def by_cell(features: Tensor) -> Tensor:
            return features.reshape(batch, fluors, *features.shape[1:])

        def pool(features: Tensor) -> Tensor:
            return torch.cat([by_cell(features).mean(1), by_cell(features).amax(1)], 1)

        def tell(paint: Tensor, cell: Tensor) -> Tensor:
            return paint + (cell if batch == 1 else cell.repeat_interleave(fluors, 0))

        paint2 = self.paint2(planes[:, :, :3].flatten(0, 1))
        paint4 = self.paint4(paint2)
        cell2 = self.cell2(self.dapi2(planes[:, 0, 2:]) + self.pooled2(pool(paint2)))
        cell4 = self.cell4(cell2) + self.pooled4(pool(paint4))
        cell8 = self.cell8(cell4)
        cell8 = self.up8(self.cell16(cell8), cell8)
        cell4 = self.up4(cell8, cell4)
        cell2 = self.up2(cell4, cell2)

        paint8 = self.paint_deep(tell(self.paint8(paint4), self.told8(cell8)))
        paint4 = self.paint_up4(paint8, tell(paint4, self.told4(cell4)))
        paint2 = self.paint_up2(paint4, tell(paint2, self.told2(cell2)))
        return functional.pixel_shuffle(self.shapes(cell2), 2), by_cell(self.painted(paint2)).transpose(1, 2)


def export(network: SpreadNetwork, path: Path) -> None:
    """Write an ONNX file for one spread at a time, with its weights stored at half precision."""
    network = network.cpu().eval()
    sizes = {"planes": {1: "fluor", 3: "y", 4: "x"}}
    example = (torch.zeros(1, 5, 4, 64, 64),)
    torch.onnx.export(
        network,
        example,
        path,
        input_names=["planes"],
        output_names=["shapes", "painted"],
        dynamic_axes=sizes,
        dynamo=False,
    )
    save_at_half_precision(onnx.load(path), path)

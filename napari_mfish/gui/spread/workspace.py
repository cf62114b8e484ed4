"""The layers of one spread, found by their role however they were renamed."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import napari
import numpy as np
from napari.layers import Layer
from numpy.typing import NDArray

from napari_mfish.analysis import Result
from napari_mfish.gui.spread.layer_data import KEY, Role, Tag, class_colours, one_colour
from napari_mfish.spread.genome import HUMAN, ChromosomeClass
from napari_mfish.spread.mask import Mask
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.training import Labels


def tag_of(layer: Layer) -> Tag | None:
    return layer.metadata.get(KEY)


@dataclass(eq=False)
class Workspace:
    viewer: napari.Viewer
    spread: Spread
    species: tuple[ChromosomeClass, ...] = HUMAN
    result: Result | None = None
    shifts: dict[str, tuple[float, float]] = field(default_factory=dict)
    nudged: dict[str, tuple[float, float]] = field(default_factory=dict)
    saved: dict[Path, Path] = field(default_factory=dict)  # its result folder in each place it was saved
    _hidden: list[Layer] = field(default_factory=list)

    def layers(self, role: Role | None = None) -> list[Layer]:
        tagged = ((layer, tag_of(layer)) for layer in self.viewer.layers)
        return [
            layer for layer, tag in tagged if tag and tag.spread is self.spread and role in (None, tag.role)
        ]

    def find(self, role: Role) -> Layer | None:
        return next(iter(self.layers(role)), None)

    def data(self, role: Role) -> Labels | None:
        """A copy, since the user may paint on while it is worked with."""
        layer = self.find(role)
        return None if layer is None else np.array(layer.data, np.uint8)

    def edits(self, role: Role) -> Mask:
        """Where the layer differs from what the product put there."""
        layer = self.find(role)
        return np.zeros(self.spread.shape, bool) if layer is None else layer.data != layer.metadata[KEY].made

    def edited_mask(self) -> Mask | None:
        """The mask layer if the user has mended it. Otherwise the mask is found afresh."""
        mask = self.data(Role.MASK)
        return mask > 0 if mask is not None and self.edits(Role.MASK).any() else None

    def picks(self) -> Labels | None:
        training = self.data(Role.TRAINING)
        return None if training is None else training * self.edits(Role.TRAINING)

    def region(self) -> Mask | None:
        layer = self.find(Role.REGION)
        return layer.to_labels(self.spread.shape) > 0 if layer is not None and layer.nshapes else None

    def label_layer(self, role: Role) -> Layer:
        """The label layer with that role, added empty if there is none."""
        if (layer := self.find(role)) is not None:
            return layer
        looks = {
            Role.MASK: {"colormap": one_colour("white"), "opacity": 0.4},
            Role.PRUNED: {"colormap": one_colour("red"), "opacity": 1.0},
        }.get(role) or class_colours(self.species)
        empty = np.zeros(self.spread.shape, np.uint8)
        layer = self.viewer.add_labels(empty, **looks, **self._options(role, made=empty.copy()))
        layer.brush_size = max(1, min(self.spread.shape) // 170)
        return layer

    def region_layer(self) -> Layer:
        if (layer := self.find(Role.REGION)) is not None:
            return layer
        return self.viewer.add_shapes(
            face_color="transparent", edge_color="yellow", edge_width=2, **self._options(Role.REGION)
        )

    def put(self, role: Role, made: NDArray[Any]) -> Layer:
        """Show what the product `made`, as one step that can be undone. The user's own edits stay."""
        layer, made, edited = self.label_layer(role), made.astype(np.uint8), self.edits(role)
        self.paint(role, made, where=~edited)
        # An edit that the product now agrees with is still the user's.
        layer.metadata[KEY].made = np.where(edited & (layer.data == made), layer.metadata[KEY].made, made)
        return layer

    def clear(self, role: Role) -> None:
        empty = np.zeros(self.spread.shape, np.uint8)
        self.paint(role, empty, where=~empty.astype(bool))
        self.label_layer(role).metadata[KEY].made = empty

    def bring_forward(self, layer: Layer) -> None:
        """Show and select `layer`, without the result that would cover it."""
        for labels in self.layers(Role.LABELS):
            labels.visible = False
        layer.visible = True
        self.viewer.layers.selection.active = layer

    def set_shown(self, shown: bool) -> None:
        """Hide the spread's layers while another is worked on, and bring them back as they were."""
        if shown:
            for layer in self._hidden:
                layer.visible = True
            self._hidden = []
        else:
            for layer in self.layers():
                if layer.visible:
                    self._hidden.append(layer)
                    layer.visible = False

    def paint(self, role: Role, labels: Labels, *, where: Mask) -> None:
        layer = self.label_layer(role)
        changed = np.nonzero(where & (layer.data != labels))
        layer.data_setitem(changed, labels[changed])

    def show_result(self, result: Result) -> None:
        self.result = result
        self.set_species(result.species)
        self.register(result.shifts)
        for role, image in {
            Role.MASK: result.mask,
            Role.TRAINING: result.training,
            Role.PRUNED: result.pruned,
        }.items():
            self.put(role, image).visible = False
        if (confidence := self.find(Role.CONFIDENCE)) is None:
            looks = {"colormap": "viridis", "contrast_limits": (0, 1), "visible": False}
            self.viewer.add_image(result.confidence, **looks, **self._options(Role.CONFIDENCE))
        else:
            confidence.data = result.confidence
        labels = self.put(Role.LABELS, result.labels)
        labels.visible, labels.opacity = True, 0.3 if result.problems else 1.0
        self.viewer.layers.selection.active = labels

    def set_species(self, species: tuple[ChromosomeClass, ...]) -> None:
        if species != self.species:
            self.species = species
            for layer in (*self.layers(Role.TRAINING), *self.layers(Role.LABELS), *self.layers(Role.TRUTH)):
                for name, value in class_colours(species).items():
                    setattr(layer, name, value)

    def register(self, shifts: dict[str, tuple[float, float]]) -> None:
        """Move each paint's layer onto DAPI. Its pixels stay as they are."""
        self.shifts = shifts
        for layer in self.layers(Role.CHANNEL):
            layer.translate = np.negative(shifts.get(layer.metadata[KEY].fluor, (0, 0)))

    def _options(self, role: Role, made: Labels | None = None) -> dict[str, Any]:
        return {"name": role.value, "metadata": {KEY: Tag(self.spread, role, made=made)}}

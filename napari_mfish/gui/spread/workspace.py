"""The layers that show the current cell, found by their role however they were renamed."""

from collections.abc import Callable
from typing import Any

import napari
import numpy as np
from napari.layers import Image, Layer, Shapes
from numpy.typing import NDArray

from napari_mfish.gui.docks import add_layer, adding_labels, fit_view
from napari_mfish.gui.spread.layer_data import (
    ERROR_COLOURS,
    KEY,
    Role,
    Tag,
    class_colours,
    label_colours,
    units_of,
)
from napari_mfish.gui.turns import PAUSE, Stages, run_through
from napari_mfish.io.edits import Edits
from napari_mfish.result import Result
from napari_mfish.spread.genome import HUMAN, ChromosomeClass
from napari_mfish.spread.mask import Mask
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.training import Labels

EDITABLE = (Role.MASK, Role.TRAINING)


def tag_of(layer: Layer) -> Tag | None:
    return layer.metadata.get(KEY)


class Workspace:
    """One set of layers serves cell after cell, since adding a layer takes far longer than refilling it."""

    def __init__(self, viewer: napari.Viewer, spread: Spread) -> None:
        self.viewer, self.spread = viewer, spread
        self.species: tuple[ChromosomeClass, ...] = HUMAN
        self.result: Result | None = None
        self.shifts: dict[str, tuple[float, float]] = {}
        self.nudged: dict[str, tuple[float, float]] = {}

    def layers(self, role: Role | None = None) -> list[Layer]:
        tagged = ((layer, tag_of(layer)) for layer in self.viewer.layers)
        return [
            layer for layer, tag in tagged if tag and tag.spread is self.spread and role in (None, tag.role)
        ]

    def find(self, role: Role) -> Layer | None:
        return next(iter(self.layers(role)), None)

    def class_layers(self) -> list[Layer]:
        """The label layers that may hold this spread's classes: its own, and any of its size."""
        own = (*self.layers(Role.TRUTH), *self.layers(Role.LABELS))
        return [
            layer
            for layer in self.viewer.layers
            if isinstance(layer, napari.layers.Labels)
            and layer.data.shape == self.spread.shape
            and (layer in own or not tag_of(layer))
        ]

    @property
    def scale(self) -> tuple[float, float]:
        return self.spread.pixel_size or (1, 1)

    def data(self, role: Role) -> Labels | None:
        """A copy, since the user may paint on while it is worked with."""
        layer = self.find(role)
        return None if layer is None else np.array(layer.data, np.uint8)

    def edited(self, role: Role) -> Mask:
        """Where the layer differs from what the product put there."""
        layer = self.find(role)
        return np.zeros(self.spread.shape, bool) if layer is None else layer.data != layer.metadata[KEY].made

    def edited_mask(self) -> Mask | None:
        """The mask layer if the user has mended it. Otherwise the mask is found afresh."""
        mask = self.data(Role.MASK)
        return mask > 0 if mask is not None and self.edited(Role.MASK).any() else None

    def picks(self) -> Labels | None:
        training = self.data(Role.TRAINING)
        return None if training is None else training * self.edited(Role.TRAINING)

    def region(self) -> Mask | None:
        layer = self.find(Role.REGION)
        return layer.to_labels(self.spread.shape) > 0 if layer is not None and layer.nshapes else None

    def edits(self) -> Edits:
        layers = {
            role.name.lower(): (np.array(layer.data, np.uint8), layer.metadata[KEY].made)
            for role in EDITABLE
            if (layer := self.find(role)) is not None and self.edited(role).any()
        }
        region = self.find(Role.REGION)
        shapes = zip(region.shape_type, region.data, strict=True) if region is not None else ()
        return Edits(layers, [(kind, corners.tolist()) for kind, corners in shapes], dict(self.nudged))

    def label_layer(self, role: Role) -> Layer:
        """The label layer with that role, added empty if there is none."""
        run_through(self.adding(role))
        return self.layers(role)[0]

    def adding(self, role: Role) -> Stages:
        if self.find(role) is not None:
            return
        looks = {
            Role.MASK: {"colormap": label_colours([(0, 0, 0), (255, 255, 255)]), "opacity": 0.4},
            Role.ERRORS: {"colormap": label_colours(ERROR_COLOURS), "opacity": 1.0},
            Role.PRUNED: {"colormap": label_colours([(0, 0, 0), (255, 0, 0)]), "opacity": 1.0},
        }.get(role) or class_colours(self.species)
        empty = np.zeros(self.spread.shape, np.uint8)
        options = self._options(role, made=empty.copy())
        layer = napari.layers.Labels(empty, **looks, **options)
        layer.brush_size = max(1, min(self.spread.shape) // 170)
        yield PAUSE
        if self.find(role) is None:
            yield from adding_labels(self.viewer, layer)
            # Only now, as napari cannot paint on one that it never showed.
            layer.visible = role is Role.LABELS
            yield

    def region_layer(self) -> Layer:
        if (layer := self.find(Role.REGION)) is not None:
            return layer
        looks = {"face_color": "transparent", "edge_color": "yellow", "edge_width": 2}
        return add_layer(self.viewer, Shapes(ndim=2, **looks, **self._options(Role.REGION)))

    def adding_image(self, role: Role, looks: Callable[[], dict[str, Any]], dtype: type) -> Stages:
        if self.find(role) is None:
            yield PAUSE
            add_layer(
                self.viewer, Image(np.zeros(self.spread.shape, dtype), **looks(), **self._options(role))
            )
            yield

    def put(self, role: Role, made: NDArray[Any]) -> Layer:
        """Show what the product `made`. The user's own edits stay."""
        layer, made, edited = self.label_layer(role), made.astype(np.uint8), self.edited(role)
        if layer.visible and self.result is None:
            self.paint(role, made, where=~edited)
        else:
            self.refill(layer, np.where(edited, layer.data, made))
        # An edit that the product now agrees with is still the user's.
        layer.metadata[KEY].made = np.where(edited & (layer.data == made), layer.metadata[KEY].made, made)
        return layer

    def show_confidence(self) -> None:
        if self.result is not None:
            for layer in self.layers(Role.CONFIDENCE):
                self.refill(layer, self.result.confidence)

    def paint(self, role: Role, labels: Labels, *, where: Mask) -> None:
        layer = self.label_layer(role)
        layer.visible = True
        changed = np.nonzero(where & (layer.data != labels))
        layer.data_setitem(changed, labels[changed])

    def clear(self, role: Role) -> None:
        empty = np.zeros(self.spread.shape, np.uint8)
        self.paint(role, empty, where=~empty.astype(bool))
        self.label_layer(role).metadata[KEY].made = empty

    def bring_forward(self, layer: Layer) -> None:
        """Show and select `layer`, without the result or the steps that would cover it."""
        covering = (
            (*EDITABLE, Role.PRUNED, Role.ERRORS)
            if layer is self.find(Role.LABELS)
            else (Role.LABELS, Role.CHOSEN)
        )
        for other in (other for role in covering for other in self.layers(role) if other.visible):
            other.visible = False
        if not layer.visible:
            layer.visible = True
        if self.viewer.layers.selection.active is not layer:
            self.viewer.layers.selection.active = layer

    def zoom_to(self, wanted: Mask) -> None:
        if wanted.any():
            rows, columns = (np.flatnonzero(wanted.any(axis=axis))[[0, -1]] for axis in (1, 0))
            fit_view(self.viewer, (np.transpose([rows, columns]) + np.array([[-0.5], [0.5]])) * self.scale)

    def set_species(self, species: tuple[ChromosomeClass, ...]) -> None:
        if species != self.species:
            self.species = species
            for layer in (*self.layers(Role.TRAINING), *self.layers(Role.LABELS), *self.layers(Role.TRUTH)):
                for name, value in class_colours(species).items():
                    setattr(layer, name, value)

    def register(self, shifts: dict[str, tuple[float, float]]) -> Stages:
        """Move each paint's layer onto DAPI. Its pixels stay as they are."""
        self.shifts = shifts
        for layer in self.layers(Role.CHANNEL):
            offset = np.negative(shifts.get(layer.metadata[KEY].fluor, (0, 0))) * layer.scale
            if not np.array_equal(layer.translate, offset):
                layer.translate = offset
                yield

    def refill(self, layer: Layer, data: NDArray[Any]) -> None:
        if layer.data.shape == data.shape:
            layer.data[:] = data
            layer.refresh(extent=False)
        else:
            layer.data = data.copy()
        forget_strokes(layer)

    def _options(self, role: Role, made: Labels | None = None) -> dict[str, Any]:
        return {
            "name": role.value,
            "metadata": {KEY: Tag(self.spread, role, made=made)},
            **units_of(self.spread.pixel_size),
        }


def forget_strokes(layer: Layer) -> None:
    """napari would undo them into the new pixels, and has no public way to drop them."""
    if isinstance(layer, napari.layers.Labels):
        layer._reset_history()

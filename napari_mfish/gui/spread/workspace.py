"""The layers that show the current cell, found by their role however they were renamed."""

from typing import Any

import napari
import numpy as np
from napari.layers import Image, Layer, Shapes
from napari.utils import Colormap
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.gui.contours import outline_quickly
from napari_mfish.gui.docks import LayerStages, adding_layer, fit_view
from napari_mfish.gui.shapes import filled
from napari_mfish.gui.spread.layer_data import (
    ERROR_COLOURS,
    KEY,
    Role,
    Tag,
    class_colours,
    label_colours,
    units_of,
)
from napari_mfish.gui.turns import Stages
from napari_mfish.io.edits import Edits
from napari_mfish.result import Result
from napari_mfish.spread.genome import HUMAN, ChromosomeClass
from napari_mfish.spread.mask import Mask
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.training import Labels

EDITABLE = (Role.MASK, Role.TRAINING)
_CLEAR, _SHADE, _WHITE = (0, 0, 0, 0), (0, 0, 0, 0.8), (1, 1, 1, 1)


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
        self.known_labels: NDArray[Any] | None = None  # where their layer differs, it has a new stroke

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
        return filled(layer, self.spread.shape) if layer is not None and layer.nshapes else None

    def edits(self) -> Edits:
        layers = {
            role.name.lower(): (np.array(layer.data, np.uint8), layer.metadata[KEY].made)
            for role in EDITABLE
            if (layer := self.find(role)) is not None and self.edited(role).any()
        }
        region = self.find(Role.REGION)
        shapes = zip(region.shape_type, region.data, strict=True) if region is not None else ()
        return Edits(layers, [(kind, corners.tolist()) for kind, corners in shapes], dict(self.nudged))

    def adding(self, role: Role) -> LayerStages:
        """The layer with that role, added empty if there is none."""
        if (layer := self.find(role)) is not None:
            return layer
        layer = self._new_layer(role)
        if role is Role.LABELS:
            self.known_labels = None
        yield from adding_layer(self.viewer, layer)
        if isinstance(layer, napari.layers.Labels):
            # Only now, as napari cannot paint on one that it never showed.
            layer.visible = role is Role.LABELS
        yield
        return layer

    def putting(self, role: Role, made: NDArray[Any]) -> Stages:
        """Show what the product `made`. The user's own edits stay."""
        layer = yield from self.adding(role)
        made, edited = made.astype(np.uint8), self.edited(role)
        tag, own = layer.metadata[KEY], np.flatnonzero(edited)
        shown, kept = made.copy(), layer.data.flat[own]
        shown.flat[own] = kept
        if layer.visible and self.result is None:
            paint(layer, shown, where=~edited)
        else:
            self.refill(layer, shown)
        agreed = own[kept == made.flat[own]]  # an edit that the product now agrees with is still the user's
        made.flat[agreed] = tag.made.flat[agreed]
        tag.made = made
        yield

    def take_labels(self) -> Labels | None:
        """The chromosomes' layer with the user's strokes, which are then new no longer."""
        if (layer := self.find(Role.LABELS)) is None or layer.data.shape != self.spread.shape:
            return None
        self.known_labels = np.array(layer.data)
        return self.known_labels.astype(np.uint8, copy=False)

    def show_labels(self, layer: Layer, labels: Labels) -> None:
        """Strokes that came while these `labels` were worked out stay, to be taken next."""
        known, self.known_labels = self.known_labels, labels
        if known is not None and known.shape == layer.data.shape and not np.array_equal(known, layer.data):
            labels = np.where(layer.data == known, labels, layer.data)
        if not np.array_equal(layer.data, labels):
            self.refill(layer, labels)

    def shows_analysis_of(self, result: Result | None) -> bool:
        """Whether `result` differs from what the layers show by corrections at most."""
        shown = self.result if self.find(Role.LABELS) is not None else None
        return shown is not None and result is not None and shown.mask is result.mask

    def show_confidence(self, result: Result) -> None:
        for layer in self.layers(Role.CONFIDENCE) if result is self.result else ():
            self.refill(layer, result.confidence)

    def clearing(self, role: Role) -> Stages:
        layer, empty = (yield from self.adding(role)), np.zeros(self.spread.shape, np.uint8)
        paint(layer, empty, where=~empty.astype(bool))
        layer.metadata[KEY].made = empty

    def bringing_forward(self, role: Role) -> LayerStages:
        """Show and select that layer, without the result or the steps that would cover it."""
        layer = yield from self.adding(role)
        covering = (
            (*EDITABLE, Role.PRUNED, Role.ERRORS) if role is Role.LABELS else (Role.LABELS, Role.CHOSEN)
        )
        for other in (other for kind in covering for other in self.layers(kind) if other.visible):
            other.visible = False
        if not layer.visible:
            layer.visible = True
            yield
        if layer in self.viewer.layers and self.viewer.layers.selection.active is not layer:
            self.viewer.layers.selection.active = layer
        return layer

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

    def _new_layer(self, role: Role) -> Layer:
        shape = self.spread.shape
        options = {
            "name": role.value,
            "metadata": {KEY: Tag(self.spread, role)},
            **units_of(self.spread.pixel_size),
        }
        if role is Role.REGION:
            return Shapes(ndim=2, face_color="transparent", edge_color="yellow", edge_width=2, **options)
        if role is Role.CONFIDENCE:
            looks = {"colormap": "viridis", "contrast_limits": (0, 1), "visible": False}
            return Image(np.zeros(shape, np.float32), **looks, **options)
        if role is Role.CHOSEN:
            colours = Colormap([_CLEAR, _SHADE, _WHITE], name="M-FISH chosen")
            return Image(
                np.zeros(shape, np.uint8), colormap=colours, contrast_limits=(0, 2), visible=False, **options
            )
        looks = {
            Role.MASK: {"colormap": label_colours([(0, 0, 0), (255, 255, 255)]), "opacity": 0.4},
            Role.ERRORS: {"colormap": label_colours(ERROR_COLOURS), "opacity": 1.0},
            Role.PRUNED: {"colormap": label_colours([(0, 0, 0), (255, 0, 0)]), "opacity": 1.0},
        }.get(role) or class_colours(self.species)
        layer = napari.layers.Labels(np.zeros(shape, np.uint8), **looks, **options)
        layer.metadata[KEY].made = np.zeros(shape, np.uint8)
        layer.brush_size = max(1, min(shape) // 170)
        outline_quickly(layer)
        return layer


def classes_in(layer: Layer) -> Labels:
    """A copy of any label layer's."""
    if np.min(layer.data) < 0 or np.max(layer.data) > 255:
        raise InputError(f"The values of {layer.name} are not chromosome numbers.")
    return np.array(layer.data, np.uint8)


def paint(layer: Layer, labels: Labels, *, where: Mask) -> None:
    """As a stroke, which can be undone."""
    layer.visible = True
    changed = np.nonzero(where & (layer.data != labels))
    layer.data_setitem(changed, labels[changed])


def forget_strokes(layer: Layer) -> None:
    """napari would undo them into the new pixels, and has no public way to drop them."""
    if isinstance(layer, napari.layers.Labels):
        layer._undo_history.clear()
        layer._redo_history.clear()

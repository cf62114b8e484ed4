"""The viewer's side of the panel: the micrograph, its outline, the aligned embryo and the evidence."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from napari.layers import Image, Shapes
from napari.utils import Colormap
from numpy.typing import NDArray

from napari_mfish.embryo.align import PICTURE, Embryo
from napari_mfish.embryo.images import Pixels, resized
from napari_mfish.embryo.outline import Kind
from napari_mfish.embryo.polygons import Polygon
from napari_mfish.errors import InputError
from napari_mfish.gui.docks import LayerStages, adding_layer, fit_view, remove_layers
from napari_mfish.gui.embryo.controls import in_colour
from napari_mfish.gui.shapes import polygons_of
from napari_mfish.gui.turns import PAUSE, Stages

ROLE = "napari_mfish.embryo"  # the metadata key by which the panel knows its own layers
EVIDENCE_COLOUR = (1.0, 0.45, 0.0)
EVIDENCE_OPACITY = 0.75
_QUICK_TO_DRAW = 4_000_000  # pixels


class EmbryoLayers:
    """Keeps one layer for each role. The user may rename or delete any; a deleted one comes back."""

    def __init__(self, viewer: Any, outline_drawn: Callable[[Polygon], None]) -> None:
        self._viewer, self._outline_drawn = viewer, outline_drawn
        self._quiet = False  # while the panel itself changes the outline
        self._shape = (0, 0)
        self._to_world = np.eye(3)

    def find(self, role: str) -> Any:
        return next((layer for layer in self._viewer.layers if layer.metadata.get(ROLE) == role), None)

    def chosen_image(self) -> Any:
        """The selected image layer, or else the topmost that the panel did not derive."""
        selected = [layer for layer in self._viewer.layers if layer in self._viewer.layers.selection]
        for layer in reversed([*self._viewer.layers, *selected]):
            if isinstance(layer, Image) and layer.metadata.get(ROLE) in (None, "micrograph"):
                return layer
        raise InputError("Open an image of an embryo first, or File > Open Sample.")

    def showing_micrograph(self, frame: Pixels, path: Path) -> LayerStages:
        """Show a file that the panel opened itself, below any other layers."""
        layer, frame = self.find("micrograph"), in_colour(frame)
        large = frame[..., 0].size > _QUICK_TO_DRAW
        # Of a pyramid, napari draws only what the canvas can show.
        data = [frame[::step, ::step] for step in (1, 2, 4, 8)] if large else frame
        if layer is not None and layer.multiscale == large:
            layer.data = data
        else:
            yield from remove_layers(self._viewer, [layer] if layer else [])
            top = self._viewer.layers.extent.world[1][-2] + 20 if self._foreign_layers() else 0
            layer = yield from self._adding_image("micrograph", data, rgb=True, translate=(top, 0))
        layer.name, layer.metadata["path"] = path.name, path
        return layer

    def follow(self, source: Any) -> None:
        """Lay the outline over the layer `source` from now on, and the aligned embryo under it."""
        self._shape = tuple(size for size in source.level_shapes[0] if size > 1)[:2]
        leading = (0,) * (source.ndim - 2)
        origin, down, right = (
            np.array(source.data_to_world((*leading, *point)))[-2:] for point in ((0, 0), (1, 0), (0, 1))
        )
        self._to_world[:2] = np.column_stack([down - origin, right - origin, origin])

    def show(self, embryo: Embryo) -> Stages:
        yield PAUSE
        outline = yield from self._outline_layer()
        self._quiet = True
        outline.mode, outline.selected_data, outline.data = "pan_zoom", set(), []
        outline.affine = self._to_world.copy()
        outline.current_edge_width = max(self._shape) / 250
        if embryo.outline is not None:
            outline.add_polygons([embryo.outline], edge_width=max(self._shape) / 250)
        self._quiet = False
        yield PAUSE
        picture = in_colour(resized(embryo.picture, PICTURE))
        aligned = self.find("aligned embryo") or (
            yield from self._adding_image("aligned embryo", picture, rgb=True)
        )
        aligned.data, aligned.affine, aligned.visible = picture, self._beside(), embryo.kind is Kind.EMBRYO
        yield
        (yield from self._evidence_layer()).affine = self._beside()

    def zoom(self) -> None:
        """To the micrograph and the aligned embryo, whatever else the viewer holds."""
        far = (self._beside() @ [*PICTURE, 1])[:2]
        fit_view(self._viewer, np.vstack([self._corners(), far]))

    def showing_evidence(self, evidence: NDArray[np.float32] | None, term: str = "") -> Stages:
        if evidence is not None:
            layer = yield from self._evidence_layer()
            layer.data, layer.affine, layer.visible = evidence, self._beside(), True
            layer.name = f"evidence: {term}"
            self._raise(layer)
        elif (layer := self.find("evidence")) is not None:
            layer.visible = False

    def starting_to_draw(self) -> Stages:
        outline = yield from self._outline_layer()
        outline.affine, outline.visible = self._to_world.copy(), True
        self._raise(outline)
        self._viewer.layers.selection.active = outline
        outline.mode = "add_polygon"

    def _evidence_layer(self) -> LayerStages:
        fade = Colormap([(*EVIDENCE_COLOUR, 0), (*EVIDENCE_COLOUR, EVIDENCE_OPACITY)], name="evidence")
        looks = {"colormap": fade, "contrast_limits": (0, 1), "visible": False}
        return self.find("evidence") or (
            yield from self._adding_image("evidence", np.zeros(PICTURE, np.float32), **looks)
        )

    def _outline_layer(self) -> LayerStages:
        layer = self.find("outline")
        if layer is None:
            layer = Shapes(name="outline", ndim=2, edge_color="#00c853", face_color="transparent", opacity=1)
            layer.metadata[ROLE] = "outline"
            yield from adding_layer(self._viewer, layer)
            layer.events.data.connect(self._outline_changed)
        return layer

    def _outline_changed(self, event: Any) -> None:
        layer = event.source
        if self._quiet or event.action not in ("added", "changed") or not layer.data:
            return
        self._outline_drawn(polygons_of(layer)[-1])

    def _corners(self) -> NDArray[np.float64]:
        """The micrograph's, as (4, y and x) in the world."""
        rows, columns = self._shape
        return (self._to_world[:2] @ [[0, 0, rows, rows], [0, columns] * 2, [1] * 4]).T

    def _beside(self) -> NDArray[np.float64]:
        """From the aligned picture to the world: as wide as the micrograph, and under all images."""
        corners = self._corners()
        (_, left), (bottom, right) = corners.min(axis=0), corners.max(axis=0)
        bottom = max([bottom, *(layer.extent.world[1][-2] for layer in self._foreign_layers())])
        scale = (right - left) / PICTURE[1]
        return np.array([[scale, 0, bottom + 10 * scale], [0, scale, left], [0, 0, 1]])

    def _foreign_layers(self) -> list[Any]:
        return [one for one in self._viewer.layers if isinstance(one, Image) and ROLE not in one.metadata]

    def _adding_image(self, role: str, data: Any, **options: Any) -> LayerStages:
        layer, outline = Image(data, name=role, metadata={ROLE: role}, **options), self.find("outline")
        yield from adding_layer(
            self._viewer, layer, None if outline is None else self._viewer.layers.index(outline)
        )
        return layer

    def _raise(self, layer: Any) -> None:
        self._viewer.layers.move(self._viewer.layers.index(layer), len(self._viewer.layers))

"""Filling the workspace's layers with a cell, a layer at a time."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from napari.layers import Layer

from napari_mfish.gui.docks import adding_layer, remove_layers, reveal
from napari_mfish.gui.layer_tuples import LayerData
from napari_mfish.gui.spread.layer_data import KEY, Role, spread_layers
from napari_mfish.gui.spread.workspace import Workspace, forget_strokes
from napari_mfish.gui.turns import Stages, meanwhile
from napari_mfish.io.edits import Edits
from napari_mfish.result import Result
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.training import Labels

_NOT_REUSED = (Role.CHANNEL, Role.TRUTH, Role.REGION)
_LARGE = 1_500_000  # pixels


def fill_cell(workspace: Workspace, spread: Spread, truth: Labels | None, edits: Edits) -> Stages:
    """Show another cell, as yet without its result. Its channels may have been added already."""
    old = workspace.layers() if spread is not workspace.spread else []
    is_first = not old
    reusable = spread.pixel_size == workspace.spread.pixel_size
    resized = is_first or not reusable or spread.shape != workspace.spread.shape
    workspace.spread, workspace.result, workspace.nudged = spread, None, dict(edits.nudged)
    workspace.known_labels = None
    added = bool(workspace.layers(Role.CHANNEL))
    if added or not reusable:
        yield from _discard(workspace, old, lambda _: True)
    for place, wanted in enumerate([] if added else spread_layers(spread, truth)):
        yield from _fill_image(workspace, wanted, place, old)
        yield
    yield from _discard(workspace, old, lambda role: role in _NOT_REUSED)
    for layer in old:
        layer.metadata[KEY] = replace(
            layer.metadata[KEY], spread=spread, made=np.zeros(spread.shape, np.uint8)
        )
        workspace.refill(layer, np.zeros(spread.shape, layer.data.dtype))
        yield
    for name, (data, made) in edits.layers.items():
        layer = yield from workspace.adding(Role[name.upper()])
        workspace.refill(layer, data)
        layer.metadata[KEY].made, layer.visible = made, True
        yield
    if resized and not added and (is_first or spread.dapi.size > _LARGE):
        yield from reveal(workspace.viewer, workspace.layers())
    if edits.region and workspace.find(Role.REGION) is None:
        kinds, corners = zip(*edits.region, strict=True)
        layer = yield from workspace.adding(Role.REGION)
        layer.add(list(map(np.array, corners)), shape_type=list(kinds))


def fill_result(workspace: Workspace, result: Result | None) -> Stages:
    """Only what differs from the result now shown is redrawn."""
    shown, workspace.result = workspace.result, result
    if result is None:
        yield from workspace.register(workspace.nudged)
        return
    if shown is None or shown.mask is not result.mask:
        workspace.set_species(result.species)
        yield from workspace.register(result.shifts | workspace.nudged)
        for role, image in {
            Role.MASK: result.mask,
            Role.TRAINING: result.training,
            Role.PRUNED: result.pruned,
        }.items():
            if image.any() or workspace.find(role) is not None:
                yield from workspace.putting(role, image)
        yield from workspace.adding(Role.CONFIDENCE)
        yield from meanwhile(lambda: (result.confidence, result.labels))
        workspace.show_confidence(result)
        yield
    labels = yield from workspace.adding(Role.LABELS)
    workspace.show_labels(labels, result.labels)
    if shown is None or bool(shown.problems) != bool(result.problems):
        labels.opacity = 0.3 if result.problems else 1.0


def _fill_image(workspace: Workspace, wanted: LayerData, place: int, spare: list[Layer]) -> Stages:
    """Reuse one of the `spare` layers if it shows the same fluor, and take it from the list."""
    (data, options, kind), layers = wanted, workspace.viewer.layers
    new = options["metadata"][KEY]
    layer = next(
        (s for s in spare if (s.metadata[KEY].role, s.metadata[KEY].fluor) == (new.role, new.fluor)), None
    )
    if layer is None:
        first = min(map(layers.index, (*spare, *workspace.layers())), default=len(layers))
        yield from adding_layer(workspace.viewer, Layer.create(data, options, kind), first + place)
        return
    spare.remove(layer)
    layer.metadata[KEY], layer.data = new, data
    if kind == "image":
        low, high = options["contrast_limits"]
        layer.contrast_limits_range = float(data.min()), max(float(data.max()), high)
        layer.contrast_limits = low, high
    else:
        forget_strokes(layer)


def _discard(workspace: Workspace, layers: list[Layer], unwanted: Callable[[Role], bool]) -> Stages:
    going = [layer for layer in layers if unwanted(layer.metadata[KEY].role)]
    layers[:] = [layer for layer in layers if layer not in going]
    yield from remove_layers(workspace.viewer, going)

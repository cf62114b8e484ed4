"""Pointing out the choice in the spread, and the line that is being drawn."""

import cv2
import numpy as np
from qtpy.QtCore import QObject

from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.session import Session
from napari_mfish.gui.turns import Stages
from napari_mfish.karyotype.chromosome import Places
from napari_mfish.result import Result
from napari_mfish.spread.axis import Points

_WIDTH_ON_SCREEN = 28  # px for a chromosome's width, when it is sought out
_BLACK, _WHITE = 1, 2


class Spotlight(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._parts: list[Places] = []
        self._lit = False
        session.preparations.append(self._add_layer)
        session.chosen.connect(self._follow)

    def draw(self, line: Points | None = None) -> None:
        workspace, result, parts = self._session.workspace, self._session.result, self._parts
        if not (workspace and result) or not (parts or line is not None or self._lit):
            return
        if (layer := workspace.find(Role.CHOSEN)) is None:
            self._session.status.in_stages(workspace.adding(Role.CHOSEN))
            return self._session.status.when_free(self.draw)
        pen = max(1, round(result.readings.width / 10))
        layer.data[:] = 0
        for pixels in parts:
            corner = pixels.min(axis=0) - 3 * pen
            shape = np.zeros(np.ptp(pixels, axis=0) + 6 * pen + 1, np.uint8)
            shape[tuple((pixels - corner).T)] = 1
            shape = cv2.dilate(shape, np.ones((4 * pen + 1,) * 2, np.uint8))
            outlines, _ = cv2.findContours(
                shape, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=corner[::-1].tolist()
            )
            cv2.drawContours(layer.data, outlines, -1, _BLACK, 3 * pen - 1)
            cv2.drawContours(layer.data, outlines, -1, _WHITE, pen)
        if line is not None:
            cv2.polylines(layer.data, [line[:, ::-1].round().astype(np.int32)], False, _WHITE, pen)
        self._lit = bool(parts) or line is not None
        if layer.visible:
            layer.refresh(thumbnail=False, extent=False)
        elif self._lit:
            layer.visible = True

    def _add_layer(self, result: Result) -> Stages:
        if result.cell and self._session.workspace:
            yield from self._session.workspace.adding(Role.CHOSEN)

    def _find_parts(self) -> list[Places]:
        choice = self._session.choice
        if choice.patch is not None:
            return [choice.patch]
        if choice.doubt:
            return [] if choice.doubt.is_loss else [c.pixels for c in choice.doubt.chromosomes]
        return [choice.chromosome.pixels] if choice.chromosome else []

    def _follow(self, find: bool) -> None:
        self._parts = self._find_parts()
        self.draw()
        workspace, result = self._session.workspace, self._session.result
        if not (find and workspace and result):
            return
        if not self._parts or (layer := workspace.find(Role.LABELS)) is None:
            return self._session.show_whole_spread()
        pixels, camera = self._parts[0], self._session.viewer.scene.camera
        camera.zoom = _WIDTH_ON_SCREEN / result.readings.width / layer.scale[0]
        camera.center = (0, *layer.data_to_world((pixels.min(axis=0) + pixels.max(axis=0)) / 2))

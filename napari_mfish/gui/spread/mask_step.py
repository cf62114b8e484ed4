"""The step that decides which pixels are chromosome."""

from napari_mfish.gui.controls import button, row
from napari_mfish.gui.docks import prepare_shapes
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.step import Host, Step
from napari_mfish.gui.spread.workspace import Workspace
from napari_mfish.gui.turns import PAUSE, Stages
from napari_mfish.spread.mask import Mask


class MaskStep(Step):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.find_button = button(
            "Find the mask",
            "Outline the chromosomes. Mend the result with napari's brush and eraser.",
            self._find,
        )
        self.region_button = button(
            "Draw a region",
            "Draw round one metaphase, to leave out everything else in the image.",
            self._draw_region,
        )
        self.form.addRow(row(self.find_button, self.region_button))

    def _find(self) -> None:
        self.host.run_step(lambda steps: steps.found_mask, self._show)

    def _show(self, workspace: Workspace, mask: Mask) -> Stages:
        yield from workspace.adding(Role.MASK)
        workspace.bring_forward(workspace.put(Role.MASK, mask))
        self.host.status.say("Mend the mask with the brush and the eraser, if it needs that.")

    def _draw_region(self) -> None:
        if workspace := self.host.need_workspace():
            self.host.status.run(lambda _: prepare_shapes(), lambda _: self._start_lasso(workspace))

    def _start_lasso(self, workspace: Workspace) -> Stages:
        yield PAUSE
        layer = workspace.region_layer()
        yield
        workspace.bring_forward(layer)
        layer.mode = "add_polygon_lasso"
        self.host.status.say("Drag round the metaphase, then press Analyse.")

"""The step that decides which pixels are chromosome."""

from napari_mfish.gui.controls import button, row
from napari_mfish.gui.shapes import prepare_shapes
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.step import Host, Step
from napari_mfish.gui.spread.workspace import Workspace
from napari_mfish.gui.status import WorkStatus
from napari_mfish.gui.turns import Stages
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
        self._getting_ready = WorkStatus()  # apart from the panel's, where it would cancel an analysis
        self.form.addRow(self._getting_ready)

    def _find(self) -> None:
        self.host.run_step(lambda steps: steps.found_mask, self._show)

    def _show(self, workspace: Workspace, mask: Mask) -> Stages:
        yield from workspace.putting(Role.MASK, mask)
        yield from workspace.bringing_forward(Role.MASK)
        self.host.status.say("Mend the mask with the brush and the eraser, if it needs that.")

    def _draw_region(self) -> None:
        def get_ready(_: Workspace) -> None:
            self._getting_ready.run(
                lambda _: prepare_shapes(), lambda _: self.host.with_workspace(self._start_lasso)
            )

        self.host.with_workspace(get_ready)

    def _start_lasso(self, workspace: Workspace) -> Stages:
        layer = yield from workspace.bringing_forward(Role.REGION)
        layer.mode = "add_polygon_lasso"
        self.host.status.say("Drag round the metaphase, then press Analyse.")

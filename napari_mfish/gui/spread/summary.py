"""What the analysis found, under the Analyse button."""

from dataclasses import replace
from pathlib import Path

from qtpy.QtWidgets import QFileDialog

from napari_mfish.gui.controls import button, row
from napari_mfish.gui.spread.karyogram import KaryogramView
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.palette import Palette
from napari_mfish.gui.spread.step import Host, Step
from napari_mfish.gui.work import plain_label
from napari_mfish.io.results import free_folder, write_result
from napari_mfish.spread.scoring import correct_ratio


class Summary(Step):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.karyotype, self.warning, self.details = plain_label(), plain_label(), plain_label()
        self.karyotype.setStyleSheet("font-size: 15pt; font-weight: bold")
        self.karyotype.setToolTip("The karyotype in ISCN. A question mark stands before a doubtful finding.")
        self.warning.setStyleSheet("background: #ffd37a; color: black; padding: 4px; border-radius: 3px")
        self.legend = Palette(
            "Chromosome {}. Click to show it alone, and again to show all.", columns=8, checkable=False
        )
        self.legend.chosen.connect(self._single_out)
        self.karyogram_button = button(
            "Karyogram", "Show the chromosomes in their standard rows.", self._show_karyogram
        )
        self.save_button = button(
            "Save…", "Write the labels, the pictures and the karyotype into a folder.", self._ask_to_save
        )
        self.karyogram: KaryogramView | None = None
        for widget in (
            self.karyotype,
            self.warning,
            self.details,
            self.legend,
            row(self.karyogram_button, self.save_button),
        ):
            self.form.addRow(widget)

    def refresh(self) -> None:
        workspace = self.host.workspace
        result = workspace.result if workspace else None
        self.setVisible(result is not None)
        if self.karyogram is not None:
            self.karyogram.show_result(result)
        if workspace is None or result is None:
            return
        # A zero-width space lets a long karyotype wrap after its commas.
        self.karyotype.setText(result.iscn if len(result.iscn) < 22 else result.iscn.replace(",", ",\u200b"))
        self.karyotype.setVisible(bool(result.iscn))
        reasons = "; ".join(result.review_reasons)
        self.warning.setText(result.verdict if result.problems else f"Please review: {reasons}.")
        self.warning.setVisible(bool(reasons))
        details = [f"Kit: {result.kit.name}."] if result.kit else []
        if (truth := workspace.data(Role.TRUTH)) is not None and truth.shape == result.labels.shape:
            ratio = correct_ratio(result.labels, truth, leave_out=result.training)
            details.append(f"Correct-classification ratio: {ratio:.1%}.")
        if result.cell and workspace.edits(Role.LABELS).any():
            details.append("The karyotype does not include your brush strokes.")
        self.details.setText(" ".join(details))
        self.legend.show_classes(result.species)
        self.karyogram_button.setEnabled(result.cell is not None)

    def save(self, parent: Path) -> None:
        """Write the result, with the label layer as it now is, into a folder under `parent`."""
        workspace = self.host.workspace
        if workspace and workspace.result:
            labels = workspace.data(Role.LABELS)
            result = workspace.result if labels is None else replace(workspace.result, labels=labels)
            if parent not in workspace.saved:
                workspace.saved[parent] = free_folder(parent, result.spread.name, result.spread.sources)
            folder = workspace.saved[parent]
            edited = any(workspace.edits(role).any() for role in (Role.MASK, Role.TRAINING, Role.LABELS))
            self.host.status.run(
                lambda _: write_result(result, folder, edited=edited),
                lambda _: self.host.status.say(f"Saved in {folder}."),
            )

    def _ask_to_save(self) -> None:
        if parent := QFileDialog.getExistingDirectory(self, "Where to put the result folder"):
            self.save(Path(parent))

    def _single_out(self, label: int) -> None:
        if (workspace := self.host.workspace) and (layer := workspace.find(Role.LABELS)) is not None:
            layer.show_selected_label = not (layer.show_selected_label and layer.selected_label == label)
            layer.selected_label = label

    def _show_karyogram(self) -> None:
        if self.karyogram is None:
            self.karyogram = KaryogramView(self)
        self.karyogram.show()
        self.karyogram.raise_()
        self.refresh()

"""What the collapsible steps of the panel have in common."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from qtpy.QtWidgets import QFormLayout, QWidget

from napari_mfish.gui.spread.session import Session
from napari_mfish.gui.spread.workspace import Workspace
from napari_mfish.gui.status import WorkStatus
from napari_mfish.gui.turns import Stages
from napari_mfish.settings import Settings
from napari_mfish.spread.steps import Steps

T = TypeVar("T")


class Host(Protocol):
    """The panel, as its steps see it."""

    status: WorkStatus
    session: Session

    @property
    def workspace(self) -> Workspace | None: ...

    def with_workspace(self, action: Callable[[Workspace], Stages | None]) -> None: ...

    def settings(self) -> Settings: ...

    def run_step(self, work: Callable[[Steps], T], then: Callable[[Workspace, T], Stages | None]) -> None: ...

    def name_channels(self) -> None: ...

    def classify(self) -> None: ...


class Step(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host = host
        self.form = QFormLayout(self)
        self.form.setContentsMargins(0, 0, 0, 4)

    def refresh(self) -> None:
        """Follow a change of the spread or of its layers."""

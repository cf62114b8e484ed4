import subprocess
import sys

import pytest

from napari_mfish.gui import panels


def test_finding_a_panel_loads_nothing_slow_on_the_gui_thread():
    script = "import sys, napari_mfish.gui.panels; print({'cv2', 'napari_mfish.analysis'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_only_panels_are_found(qapp):
    assert panels.EmbryoPanel.__name__ == "EmbryoPanel"
    with pytest.raises(AttributeError):
        panels.Missing  # noqa: B018

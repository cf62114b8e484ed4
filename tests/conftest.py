import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds `adir/` and `embryos/`."""
    if not os.environ.get("NAPARI_MFISH_DATA"):
        pytest.skip("NAPARI_MFISH_DATA is not set")
    return Path(os.environ["NAPARI_MFISH_DATA"])


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keep downloads and saved kits out of the user's own folders."""
    monkeypatch.setenv("NAPARI_MFISH_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("NAPARI_MFISH_KITS", str(tmp_path_factory.mktemp("kits")))

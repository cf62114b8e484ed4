import os
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
import tifffile
from hypothesis import settings

from napari_mfish import analyse
from napari_mfish.cli import main
from napari_mfish.samples.spread import built_in_sample
from napari_mfish.spread.fluors import find_fluor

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
    """Keep downloads, kits and corrections out of the user's own folders."""
    monkeypatch.setenv("NAPARI_MFISH_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("NAPARI_MFISH_CORRECTIONS", str(tmp_path_factory.mktemp("corrections")))
    monkeypatch.setenv("NAPARI_MFISH_KITS", str(tmp_path_factory.mktemp("kits")))
    monkeypatch.setenv("NAPARI_MFISH_RESULTS", str(tmp_path_factory.mktemp("results")))


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def local_server(monkeypatch):
    """`local_server(folder)` serves the folder on a loopback port for one test, and gives its URL."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as servers:

        def serve(folder):
            handler = partial(QuietHandler, directory=str(folder))
            server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            servers.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}/"

        yield serve


@pytest.fixture(scope="session")
def sample():
    """The built-in simulated spread, 46,XY,t(9;22), with its truth."""
    return built_in_sample()


@pytest.fixture(scope="session")
def sample_result(sample, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NAPARI_MFISH_KITS", str(tmp_path_factory.mktemp("kits")))
        return analyse(sample.spread)


@pytest.fixture(scope="session")
def save_planes():
    """`save_planes(simulation, folder, name)` writes a set as ADIR has them, and gives DAPI's file."""

    def save(simulation, folder, name="cell"):
        folder.mkdir(parents=True, exist_ok=True)
        spread = simulation.spread
        paints = {
            find_fluor(fluor).letter: plane for fluor, plane in zip(spread.fluors, spread.paints, strict=True)
        }
        for letter, plane in {"D": spread.dapi, "K": simulation.truth, **paints}.items():
            tifffile.imwrite(folder / f"{name}{letter}.tif", plane, compression="lzw")
        return folder / f"{name}D.tif"

    return save


@pytest.fixture
def run():
    """`run(*arguments)` gives the command's exit status."""

    def command(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, arguments)))
        return exit.value.code

    return command

"""Where the viewer keeps each spread's result: where it was last saved, or else in the user's data folder."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from napari_mfish.io.finding import has_result
from napari_mfish.io.results import holds_work
from napari_mfish.saving import replacing_file


def private_folder(name: str, fingerprint: str) -> Path:
    return data_folder() / f"{name} {fingerprint[:10]}"


def home_of(name: str, fingerprint: str) -> Path:
    """The result folder of the spread with this `fingerprint`. It need not exist yet."""
    return _recall(f"{name} {fingerprint}") or private_folder(name, fingerprint)


def set_home(name: str, fingerprint: str, folder: Path) -> None:
    _remember(f"{name} {fingerprint}", folder)


def successor_of(folder: Path) -> Path:
    """`folder`, unless it could not be written and the work on it went on elsewhere."""
    successor = _recall(str(folder.resolve()))
    return successor if successor and not _newer(folder, successor) else folder


def set_successor(folder: Path, successor: Path) -> None:
    _remember(str(folder.resolve()), successor)


def data_folder() -> Path:
    chosen = os.environ.get("NAPARI_MFISH_RESULTS")
    return Path(chosen or platformdirs.user_data_path("napari-mfish") / "results")


def _pointer(key: str) -> Path:
    return data_folder() / ".places" / hashlib.sha256(os.fsencode(key)).hexdigest()[:24]


def _newer(folder: Path, other: Path) -> bool:
    return holds_work(folder) and folder.stat().st_mtime > other.stat().st_mtime


def _recall(key: str) -> Path | None:
    with suppress(OSError):
        folder = Path(os.fsdecode(_pointer(key).read_bytes()))
        if has_result(folder) or holds_work(folder):
            return folder
    return None


def _remember(key: str, folder: Path) -> None:
    """A convenience: the work is safe in its folder without it."""
    with suppress(OSError):
        if _recall(key) != folder.resolve():
            with replacing_file(_pointer(key)) as draft:
                draft.write_bytes(os.fsencode(folder.resolve()))

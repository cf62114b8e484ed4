"""Replacing several files of a folder at once, so that a crash leaves all the old ones or all the new.

New files are written into a hidden draft. One rename makes the draft count, and then its files are moved
into place. Until that is done, `current` finds them in the draft.
"""

import os
import shutil
import uuid
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path

_COMMITTED = ".saved"
_DRAFTS = ".*.draft"


def current(folder: Path, name: str) -> Path:
    """The latest copy of one of the `folder`'s files."""
    waiting = folder / _COMMITTED / name
    return waiting if waiting.exists() else folder / name


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty folder to write into. Files of `folder` that are not written stay as they are."""
    exists = folder.exists()
    draft = (folder if exists else folder.parent) / f".{folder.name}.{uuid.uuid4().hex[:8]}.draft"
    draft.mkdir(parents=True)
    try:
        yield draft
        for file in draft.iterdir():
            with file.open("r+b") as written:
                os.fsync(written.fileno())
        if exists:
            settle(folder)
            draft.rename(folder / _COMMITTED)
            settle(folder)
            sweep(folder, {folder.name})
        else:
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def settle(folder: Path) -> None:
    """Finish the last save, if it was interrupted."""
    if (committed := folder / _COMMITTED).is_dir():
        for file in committed.iterdir():
            file.replace(folder / file.name)
        committed.rmdir()


def sweep(place: Path, names: Container[str]) -> None:
    """Remove the drafts of folders with these `names` that a killed process left in `place`."""
    for draft in place.glob(_DRAFTS):
        if draft.name[1:].rsplit(".", 2)[0] in names:
            shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}{path.suffix}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(
            error.errno, error.strerror, str(path)
        ) from error  # the draft's name would mean nothing
    finally:
        draft.unlink(missing_ok=True)

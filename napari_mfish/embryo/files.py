"""Where the shipped models lie, and writing a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from napari_mfish.errors import InputError
from napari_mfish.saving import replacing_file

SHIPPED = Path(__file__).parent / "shipped"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """`replacing_file`, with a failure as a message that the panel and the commands show."""
    try:
        with replacing_file(path) as draft:
            yield draft
    except OSError as error:
        raise InputError(f"{path}: could not be written ({error.strerror}).") from error

"""Where one spread is stored, and how it is recognised after it has been moved."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from napari_mfish.errors import InputError

_SAMPLED = 2**16  # bytes at the start and in the middle of a file; camera noise makes even these unique


@dataclass(frozen=True)
class Source:
    """One multichannel file, or a set of files.

    Attributes
    ----------
    scene
        Counts the spreads within a file.
    planes
        In a set, the channel that each file's name gives. Files of one channel are its Z-stack.
    channels
        The channels' names in the order in which they are stored, where a person has given them.
    """

    name: str
    files: tuple[Path, ...]
    scene: int = 0
    planes: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()

    def __str__(self) -> str:
        return str(self.files[0]) + f" ({self.name})" * (
            not self.planes and self.name not in self.files[0].name
        )

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(f"{self.scene}".encode())
        for file in self.files:
            try:
                with file.open("rb") as image:
                    size = file.stat().st_size
                    digest.update(f"{size}".encode() + image.read(_SAMPLED))
                    image.seek(size // 2)
                    digest.update(image.read(_SAMPLED))
            except OSError as error:
                raise InputError(f"{file}: {error.strerror}.") from error
        return digest.hexdigest()[:20]

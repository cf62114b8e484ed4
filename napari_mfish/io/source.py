"""Where one spread is stored, and how it is recognised after it has been moved."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from napari_mfish.errors import InputError
from napari_mfish.spread.spread import Spread

_SAMPLED = 2**16  # bytes at each end of a file; camera noise makes even these few unique


@dataclass(frozen=True)
class Source:
    """One multichannel file, or one file for each plane. `scene` counts the spreads within a file."""

    name: str
    files: tuple[Path, ...]
    scene: int = 0

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(f"{self.scene}".encode())
        for file in self.files:
            try:
                with file.open("rb") as image:
                    size = file.stat().st_size
                    digest.update(image.read(_SAMPLED))
                    image.seek(size // 2)
                    digest.update(image.read(_SAMPLED))
            except OSError as error:
                raise InputError(f"{file}: {error.strerror}.") from error
        return digest.hexdigest()[:20]


def source_of(spread: Spread) -> Source | None:
    """None for a spread that was made in memory."""
    return Source(spread.name, spread.sources, spread.scene) if spread.sources else None


def fingerprint_of(spread: Spread) -> str:
    source = source_of(spread)
    return source.fingerprint if source else hashlib.sha256(spread.dapi.tobytes()).hexdigest()[:20]

"""A few real spreads from the ADIR M-FISH database, downloaded when first asked for."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from shutil import copyfile

from napari_mfish.errors import InputError
from napari_mfish.samples.download import download

BASE_URL = (
    "https://raw.githubusercontent.com/jeanpat/MFISH/dde4dfee34a19f978f2e8f121953237cdda27392/MFISH_TIFF/"
)
CHECKSUMS = Path(__file__).with_name("adir.sha256")
LICENCE = "README.TXT"

NOTICE = (
    "From the ADIR M-FISH database. Copyright (c) 2000 Advanced Digital Imaging Research. "
    "All rights reserved. Karyotypes by Wade Schwartzkopf. "
    f"The licence is in {LICENCE}, beside the downloaded images, and must accompany every copy."
)


@dataclass(frozen=True)
class AdirSpread:
    """`key` is the spread's name in the database."""

    key: str
    title: str


ADIR_SPREADS = (
    AdirSpread("V1302XY", "Vysis kit, normal male"),
    AdirSpread("V240452", "Vysis kit, t(4;9)"),
    AdirSpread("A0102XY", "ASI kit, normal male"),
    AdirSpread("P0801XY", "PSI kit, normal male"),
)


def fetch_adir(key: str) -> Path:
    """The spread's DAPI plane. Its other planes, its truth and the licence lie beside it."""
    checksums = {name: checksum for checksum, name in map(str.split, CHECKSUMS.read_text().splitlines())}
    planes = {name: checksum for name, checksum in checksums.items() if PurePosixPath(name).stem[:-1] == key}
    if key not in (spread.key for spread in ADIR_SPREADS):
        known = ", ".join(spread.key for spread in ADIR_SPREADS)
        raise InputError(f"There is no sample '{key}'. The real spreads on offer are {known}.")
    # The licence comes first, so that not even a broken-off download leaves an image without it.
    (licence,) = download(BASE_URL, {LICENCE: checksums[LICENCE]}, folder="adir")
    slide = licence.parent / PurePosixPath(next(iter(planes))).parent
    if not (slide / LICENCE).exists():
        try:
            slide.mkdir(exist_ok=True)
            copyfile(licence, slide / LICENCE)
        except OSError as error:
            raise InputError(f"Could not keep {LICENCE}: {slide} is not writable.") from error
    download(BASE_URL, planes, folder="adir")
    return slide / f"{key}D.tif"

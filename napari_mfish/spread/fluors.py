"""The fluors that labs use: how they are spelled, which stand in for each other, and their colours."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Fluor:
    """Fluors of one `band` are seen through the same filter, so a channel may be named for either."""

    name: str
    band: str
    colour: str
    letter: str = ""  # in the ADIR database's file names
    spellings: tuple[str, ...] = ()


DAPI = Fluor("DAPI", "counterstain", "#4d6bff", "D", ("Hoechst", "counterstain"))

# In order of wavelength.
FLUORS = (
    DAPI,
    Fluor("Spectrum Aqua", "aqua", "#00e5ff", "A", ("Aqua", "SpA")),
    Fluor("DEAC", "aqua", "#00e5ff", "E"),
    Fluor("Spectrum Green", "green", "#00ff40", "G", ("Green", "SpG")),
    Fluor("FITC", "green", "#00ff40", "I", ("fluorescein",)),
    Fluor("Spectrum Gold", "orange", "#ffe000", "Y", ("Gold",)),
    Fluor("532 nm", "orange", "#ffe000", "3", ("532",)),
    Fluor("Cy3", "orange", "#ffb000"),
    Fluor("Spectrum Orange", "orange", "#ffb000", "O", ("Orange", "SpO", "Rhodamine", "TRITC")),
    Fluor("568 nm", "red", "#ff2a00", "6", ("568",)),
    Fluor("Cy3.5", "red", "#ff2a00"),
    Fluor("Spectrum Red", "red", "#ff2a00", "R", ("Red", "SpR")),
    Fluor("Texas Red", "red", "#ff2a00", "T", ("TxRed", "TexRed", "TxR", "TR")),
    Fluor("Far Red", "far red", "#ff00d0", "F", ("FRed",)),
    Fluor("Cy5", "far red", "#ff00d0", "C"),
    Fluor("Cy5.5", "infrared", "#a070ff", "5"),
    Fluor("Cy7", "deep infrared", "#c0c0c0"),
)
_SPARE_COLOURS = ("#00e5ff", "#00ff40", "#ffe000", "#ff2a00", "#ff00d0", "#a070ff", "#ff9060", "#c0c0c0")


def spelling_key(name: str) -> str:
    """One spelling for `Spectrum Green`, `spectrum_green` and `SpectrumGreen`."""
    return re.sub(r"[\W_]+", "", name).casefold()


_BY_SPELLING = {
    spelling_key(maker + spelling): fluor
    for fluor in FLUORS
    for spelling in (fluor.name, *fluor.spellings)
    for maker in ("", "S", "Sp", "Spec", "Spectrum")
}


def find_fluor(name: str) -> Fluor | None:
    return _BY_SPELLING.get(spelling_key(name))


def short_name(name: str) -> str:
    """For the head of a narrow column."""
    return name.removeprefix("Spectrum ").replace("Channel ", "Ch ").replace("Texas Red", "TxRed")


def unnamed_channel(index: int) -> str:
    return f"Channel {index + 1}"


def is_unnamed(name: str) -> bool:
    return re.fullmatch(r"(channel|ch|c|w)?\d{0,2}", spelling_key(name)) is not None


def fluor_colours(names: tuple[str, ...]) -> list[str]:
    """A colour for each channel: its fluor's, or the spectrum in order where a fluor is unknown."""
    spare = (_SPARE_COLOURS[index % len(_SPARE_COLOURS)] for index in range(len(names)))
    return [f.colour if (f := find_fluor(name)) else other for name, other in zip(names, spare, strict=True)]

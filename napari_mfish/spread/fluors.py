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


DAPI = Fluor(
    "DAPI", "counterstain", "#4d6bff", "D", ("Hoechst", "Hoechst 33342", "Hoechst 33258", "counterstain")
)


def _alexa(wavelength: int, band: str, colour: str) -> Fluor:
    spellings = tuple(f"{short}{wavelength}" for short in ("Alexa", "AF"))
    return Fluor(f"Alexa Fluor {wavelength}", band, colour, spellings=spellings)


IGNORED = "-"
"""In place of a name, for a channel that is left out."""

# In order of wavelength.
FLUORS = (
    DAPI,
    Fluor("Spectrum Aqua", "aqua", "#00e5ff", "A", ("Aqua", "SpA")),
    Fluor("DEAC", "aqua", "#00e5ff", "E"),
    Fluor("ATTO 425", "aqua", "#00e5ff"),
    Fluor("Spectrum Green", "green", "#00ff40", "G", ("Green", "SpG")),
    Fluor("FITC", "green", "#00ff40", "I", ("fluorescein",)),
    _alexa(488, "green", "#00ff40"),
    Fluor("Spectrum Gold", "orange", "#ffe000", "Y", ("Gold",)),
    Fluor("532 nm", "orange", "#ffe000", "3", ("532",)),
    Fluor("Cy3", "orange", "#ffb000"),
    Fluor("Spectrum Orange", "orange", "#ffb000", "O", ("Orange", "SpO", "Rhodamine", "TRITC")),
    _alexa(546, "orange", "#ffb000"),
    _alexa(555, "orange", "#ffb000"),
    Fluor("568 nm", "red", "#ff2a00", "6", ("568",)),
    Fluor("Cy3.5", "red", "#ff2a00"),
    Fluor("Spectrum Red", "red", "#ff2a00", "R", ("Red", "SpR")),
    Fluor("Texas Red", "red", "#ff2a00", "T", ("TxRed", "TexRed", "TxR", "TR")),
    _alexa(594, "red", "#ff2a00"),
    Fluor("Far Red", "far red", "#ff00d0", "F", ("FRed",)),
    Fluor("Cy5", "far red", "#ff00d0", "C"),
    _alexa(647, "far red", "#ff00d0"),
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


# What microscopes write around a fluor's name: a channel's or track's number, a wavelength, a remark.
_TRIMMINGS = re.compile(
    r"^(?:channel|ch|c|w) ?\d+|^leica/|-T\d$|\(.*\)|(?<!\d)\d{3} ?(?:nm)?(?!\d)", re.IGNORECASE
)


def find_fluor(name: str, *, exactly: bool = False) -> Fluor | None:
    found = _BY_SPELLING.get(spelling_key(name))
    return found if found or exactly else _BY_SPELLING.get(spelling_key(_TRIMMINGS.sub("", name)))


def is_transmitted(name: str) -> bool:
    """Whether it is a picture in transmitted light."""
    return (
        re.fullmatch(r"(tl)?(brightfield|bf|dic|phase(contrast)?|ph|tpmt|trans(mitted)?)", spelling_key(name))
        is not None
    )


def own_spelling(name: str) -> str:
    """Of a channel's name: `IGNORED` for one that is left out or no fluor's, and empty for an unnamed one."""
    if name.strip() == IGNORED or is_transmitted(name):
        return IGNORED
    if fluor := find_fluor(name):
        return fluor.name
    return "" if is_unnamed(name) else name.strip()


def short_name(name: str) -> str:
    """For the head of a narrow column."""
    return (
        name.removeprefix("Spectrum ")
        .replace("Channel ", "Ch ")
        .replace("Texas Red", "TxRed")
        .replace("Alexa Fluor ", "AF")
    )


def unnamed_channel(index: int) -> str:
    return f"Channel {index + 1}"


def is_unnamed(name: str) -> bool:
    return re.fullmatch(r"(channel|ch|c|w|image)?\d{0,3}", spelling_key(name)) is not None and not find_fluor(
        name
    )


def fluor_colours(names: tuple[str, ...]) -> list[str]:
    """A colour for each channel: its fluor's, or the spectrum in order where a fluor is unknown."""
    spare = (_SPARE_COLOURS[index % len(_SPARE_COLOURS)] for index in range(len(names)))
    return [f.colour if (f := find_fluor(name)) else other for name, other in zip(names, spare, strict=True)]

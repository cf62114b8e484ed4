"""How the slide was prepared and captured."""

from dataclasses import dataclass, fields

from napari_mfish.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """The defaults give a good, ordinary slide. Distances are in pixels at scale 1."""

    scale: float = 1.0
    """Resolution, relative to the ADIR database's. A seed gives the same cell at any scale."""
    condensation: float | None = None
    """From 0, long and slim, to 1, short with parted chromatids. None draws it from the seed."""
    side_by_side: int = 2
    t_shaped: int = 1
    end_to_end: int = 1
    crossings: int = 1
    cluster_size: int = 2
    """The most chromosomes that the four kinds of contact above may join into one cluster."""
    nuclei: int = 1
    debris: int = 2
    specks: int = 4
    """In each paint's plane."""
    shift: float = 2.0
    """The largest shift of a paint's plane against DAPI, along each axis."""
    unevenness: float = 0.12
    """The background's rise across the frame, as a share of a paint's level."""
    bleed_through: float = 0.12
    """The largest share of a fluor that shows in the planes next to its own."""
    paint_variation: float = 0.15
    """Standard deviation of a fluor's log level between chromosomes. ASI and PSI have about 0.4."""
    noise: float = 1.0
    """Camera noise and the paints' grain, relative to an ordinary slide's."""

    def __post_init__(self) -> None:
        least = {"scale": 0.25, "cluster_size": 2}
        for field in fields(self):
            value, lowest = getattr(self, field.name), least.get(field.name, 0)
            if value is not None and not value >= lowest:
                raise InputError(f"{field.name} must be at least {lowest}, not {value}.")
        if (self.condensation or 0) > 1:
            raise InputError(f"condensation must be at most 1, not {self.condensation}.")


IDEAL = Conditions(
    side_by_side=0,
    t_shaped=0,
    end_to_end=0,
    crossings=0,
    nuclei=0,
    debris=0,
    specks=0,
    shift=0,
    unevenness=0,
    bleed_through=0,
    paint_variation=0,
    noise=0,
)
"""No fault at all. `dataclasses.replace` adds them one at a time."""

"""Exchanges of known size in real cells: a chromosome's tip, or a band of it, is given another's paints."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates
from scipy.special import ndtr

from napari_mfish.spread.assembly import assemble
from napari_mfish.spread.axis import nearest_steps
from napari_mfish.spread.bodies import Body, complete_bodies, owners_of
from napari_mfish.spread.correction import Planes
from napari_mfish.spread.profile import Profile
from napari_mfish.spread.scale import WIDTH, resize_labels
from napari_mfish.spread.segments import likeliest_host
from napari_mfish.spread.steps import Steps

UNKNOWN = -1
_SHORTEST, _LONGEST_BAND, _LONGEST_TIP = WIDTH / 3, 2 * WIDTH, 3.5 * WIDTH
_BANDS = 0.35  # of the grafts
_FROM_OWN_CLASS = 0.08  # of the grafts, so that a seam alone does not pass for an exchange
_HALO = 10  # px


@dataclass(frozen=True)
class Graft:
    """`host` and `guest` are kinds, counted from 0."""

    host: int
    guest: int
    widths: float
    inside: bool


@dataclass(frozen=True, eq=False)
class Found:
    """A chromosome as the product finds it, and the pixels nearest to it, halo included."""

    body: Body
    profile: Profile
    host: int
    around: NDArray[np.intp]

    def course(self, backwards: bool) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Its axis with a halo's length more at each end, and the direction at each point."""
        points = self.body.axis.extended(_HALO)[:: -1 if backwards else 1]
        directions = np.gradient(points, axis=0)
        return points, directions / np.hypot(*directions.T)[:, None].clip(1e-9)

    @property
    def width(self) -> float:
        return float(np.quantile(self.profile.areas, 0.7))


@dataclass(frozen=True)
class _Site:
    """Where a graft is put, or taken from."""

    one: Found
    start: float
    length: float
    backwards: bool

    @property
    def steps(self) -> NDArray[np.intp]:
        steps = np.arange(self.one.body.axis.length)[:: -1 if self.backwards else 1]
        return steps[int(self.start) : int(self.start + self.length) + 2]

    @property
    def from_centromere(self) -> int:
        return int(np.abs(self.steps - self.one.profile.centromere.argmax()).min())


class Grafter:
    """For one traced cell. `unsure` names the classes whose tracing may not be their paint."""

    def __init__(self, steps: Steps, truth: NDArray[np.uint8], unsure: set[str]) -> None:
        self.planes, self.pixels, self.species = steps.planes, steps.pixels, steps.species
        self.truth, self.evidence = resize_labels(truth, self.planes.shape), steps.solve().evidence
        assembled, _ = assemble(self.pixels, self.evidence, self.species)
        bodies = complete_bodies(self.pixels, [one.rows for one in assembled])
        _, nearest = owners_of(self.pixels, [body.rows for body in bodies])
        labels = self.pixels.values(self.truth)
        self.trusted: list[Found] = []
        for index, body in enumerate(bodies):
            profile = Profile.along(body, self.pixels, self.evidence, 0)
            one = Found(body, profile, likeliest_host(profile), np.argwhere(nearest == index))
            traced = labels[body.rows] == one.host + 1
            if traced.mean() > 0.4 and self.species[one.host].name not in unsure:
                self.trusted.append(one)
        self._plain = [
            one
            for one in self.trusted
            if one.body.axis.length > WIDTH + 1 and (self.kinds_along(one, self.truth) == one.host).all()
        ]

    def kinds_along(self, one: Found, truth: NDArray[np.uint8]) -> NDArray[np.intp]:
        """What `truth` has at each step. The tracing is not exact, so another class must be plain there."""
        labels = self.pixels.values(truth)[one.body.rows]
        votes = one.body.axis.sums(labels[:, None] == np.arange(1, len(self.species) + 1))
        kinds = np.where(votes.any(axis=1), votes.argmax(axis=1), one.host)
        foreign = kinds != one.host
        kinds[foreign & (votes.max(axis=1) < 0.7 * one.profile.areas)] = UNKNOWN
        return kinds if foreign.sum() >= _SHORTEST else np.full_like(kinds, one.host)

    def graft(self, count: int, rng: np.random.Generator) -> tuple[Planes, NDArray[np.uint8], list[Graft]]:
        """The planes and the truth, on their grid, with grafts on up to `count` chromosomes."""
        source = np.concatenate([self.planes.paints, self.planes.mixed])
        paints, truth, grafts = source.copy(), self.truth.copy(), []
        for index in rng.permutation(len(self._plain))[:count]:
            tries = (self._sites(self._plain[index], rng) for _ in range(12))
            if sites := next(filter(None, tries), None):
                to, taken = sites
                _transplant(to, taken, source, paints, truth, blur=rng.uniform(1.2, 3))
                grafts.append(Graft(to.one.host, taken.one.host, to.length / WIDTH, to.start > 0))
        unmixed, mixed = np.split(paints, 2)
        return replace(self.planes, paints=unmixed, mixed=mixed), truth, grafts

    def _sites(self, host: Found, rng: np.random.Generator) -> tuple[_Site, _Site] | None:
        """A random pair, unless the guest has no clear paint there or the host could not show it."""
        alike = rng.random() < _FROM_OWN_CLASS
        donors = [one for one in self._plain if (one.host == host.host) == alike] or [host]
        guest, inside = donors[rng.integers(len(donors))], rng.random() < _BANDS
        own, other = host.body.axis.length, guest.body.axis.length
        limits = (0.35 * own, 0.4 * other, _LONGEST_BAND) if inside else (own / 2, 0.6 * other, _LONGEST_TIP)
        length = _SHORTEST * (min(limits) / _SHORTEST) ** rng.random()
        to = _Site(host, inside * rng.uniform(0.18 * own, 0.82 * own - length), length, rng.random() < 0.5)
        taken = _Site(guest, inside * (3 + rng.random() * (other - length - 6)), length, rng.random() < 0.5)
        clear = (
            guest.profile.contact[taken.steps].max() < 0.25
            and guest.profile.weights[taken.steps].min() > 0.05
            and taken.from_centromere >= (7 if self.species[guest.host].acrocentric else 3)
        )
        short_arm = self.species[host.host].acrocentric and length < WIDTH and to.from_centromere < 4
        shows = host.profile.weights[to.steps].mean() > 0.25 and not short_arm
        return (to, taken) if clear and shows else None


def _transplant(
    to: _Site,
    taken: _Site,
    source: NDArray[np.float32],
    paints: NDArray[np.float32],
    truth: NDArray[np.uint8],
    *,
    blur: float,
) -> None:
    """Copy `source` into `paints`, following the bends of both chromosomes."""
    (points, directions), places = to.one.course(to.backwards), to.one.around
    nearest = nearest_steps(places.astype(float), np.ascontiguousarray(points))
    offsets, directions = places - points[nearest], directions[nearest]
    along = nearest + (offsets * directions).sum(axis=1) - _HALO - to.start + 0.5
    across = offsets[:, 0] * directions[:, 1] - offsets[:, 1] * directions[:, 0]
    share = ndtr((to.length - along) / blur) * ndtr(along / blur if to.start else (along + 7) / 1.5)
    share *= ndtr((to.one.width / 2 + 5 - np.abs(across)) / 1.5)
    places, along, across, share = (each[share > 0.01] for each in (places, along, across, share))

    theirs = np.hstack(taken.one.course(taken.backwards))
    steps = along + taken.start + _HALO - 0.5
    y, x, dy, dx = (np.interp(steps, np.arange(len(theirs)), column) for column in theirs.T)
    across = across * taken.one.width / to.one.width
    where = tuple(places.T)
    for plane, original in zip(paints, source, strict=True):
        plane[where] += share * (
            map_coordinates(original, [y + across * dx, x - across * dy], order=1) - plane[where]
        )
    replaced = (along < to.length) & ((along >= 0) | (to.start == 0)) & (truth[where] == to.one.host + 1)
    truth[tuple(places[replaced].T)] = taken.one.host + 1

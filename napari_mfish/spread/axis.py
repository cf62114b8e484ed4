"""The curve along the middle of a chromosome, and where each pixel lies along it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_mfish.compiled import kernel
from napari_mfish.spread.scale import bounds

Points = NDArray[np.float64]

_OUTSIDE = 4.0  # what a step outside the shape counts for
_SAMPLES, _STRAIGHT_END = 32, 12  # of a polynomial, and px


@dataclass(frozen=True, eq=False)
class Axis:
    """`points` (n, y and x) run from end to end, a pixel apart. `steps` gives each pixel its nearest."""

    points: Points
    steps: NDArray[np.intp]

    @property
    def length(self) -> int:
        return len(self.points)

    def reversed(self) -> "Axis":
        return Axis(self.points[::-1], self.length - 1 - self.steps)

    def sums(self, values: NDArray[np.floating]) -> NDArray[np.float64]:
        """(pixel, k) values added up across the chromosome, as (step, k)."""
        return _sum_by_step(self.steps, np.ascontiguousarray(values, np.float32), self.length)

    def extended(self, steps: int) -> Points:
        """The `points`, with so many more straight on from each end."""
        outward = self.points[[0, -1]] - self.points[[min(1, self.length - 1), -min(2, self.length)]]
        reach = np.arange(1, steps + 1)[:, None]
        return np.concatenate(
            [self.points[0] + reach[::-1] * outward[0], self.points, self.points[-1] + reach * outward[1]]
        )

    def covers(
        self, places: NDArray[np.intp], *, beyond_ends: int
    ) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Which `places` the chromosome would cover if whole and a little longer, and at what step."""
        curve = self.extended(beyond_ends)
        steps = nearest_steps(places.astype(float), curve)
        near = np.hypot(*(places - curve[steps]).T) <= np.quantile(self.widths, 0.8) / 2 + 0.5
        return near, np.clip(steps - beyond_ends, 0, self.length - 1)

    @property
    def widths(self) -> NDArray[np.intp]:
        """The number of pixels at each step."""
        return np.bincount(self.steps, minlength=self.length)


def trace_axis(pixels: NDArray[np.intp]) -> Axis:
    """The principal curve of (n, y and x) pixels: straight if they are short, bending more if long."""
    places = pixels.astype(float)
    along = _with_true_gaps(_walk_from_end(np.ascontiguousarray(pixels - bounds(pixels)[0])))
    slimness = along.max() * len(np.unique(along.astype(np.intp))) / len(pixels)
    degree = int(np.clip(slimness - 1.2, 1, 6))
    if degree == 1:
        centred = places - places.mean(axis=0)
        along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, 1]
    for _ in range(1 if degree == 1 else 3):
        curve = _fit_curve(along, places, degree)
        steps = nearest_steps(places, curve)
        along = steps.astype(float)
    return Axis(curve[steps.min() : steps.max() + 1], steps - steps.min())


def _with_true_gaps(along: Points) -> Points:
    """The walk shuns the outside, and so overrates the gaps between the parts."""
    steps = along.astype(np.intp)
    empty = np.bincount(steps) == 0
    return along - (1 - 1 / _OUTSIDE) * empty.cumsum()[steps]


def _fit_curve(along: Points, places: Points, degree: int) -> Points:
    """A polynomial through `places`, in unit steps, with straight ends that reach beyond them."""
    steps = (along - along.min()).round().astype(np.intp)
    widths = np.bincount(steps)
    each, span = np.arange(len(widths)), max(len(widths) - 1, 1)
    middles = np.transpose([np.bincount(steps, side) / np.maximum(widths, 1) for side in places.T])
    if not widths.all():
        # It would swing freely where a crossing leaves a gap, so straight lines join the full stretches.
        full = widths >= 0.8 * np.median(widths[widths > 0])
        bridged = ~full & (each > full.argmax()) & (each < each[full][-1]) | (widths == 0)
        middles[bridged] = np.transpose(
            [np.interp(each[bridged], each[full], side) for side in middles[full].T]
        )
        widths = np.where(bridged, widths[full].min(), widths)
    powers = np.vander(2 * each / span - 1, degree + 1)
    weighted = powers.T * widths
    terms = np.linalg.solve(weighted @ powers + 1e-6 * np.eye(degree + 1), weighted @ middles)
    # A polynomial swerves into a corner at the tips, so the last few pixels are left to the straight ends.
    reach = max(1 - 6 / span, 0.5)
    return _in_unit_steps(_with_straight_ends(terms, reach))


@kernel
def _with_straight_ends(terms: NDArray[np.floating], reach: float) -> Points:
    """Points of the polynomial from -`reach` to `reach`, and one beyond each end."""
    curve = np.zeros((_SAMPLES + 2, 2))
    for side in range(2):
        for index in range(_SAMPLES):
            at = reach * (2 * index / (_SAMPLES - 1) - 1)
            for power in range(len(terms)):
                curve[index + 1, side] = curve[index + 1, side] * at + terms[power, side]
    for end, way in ((1, -1), (_SAMPLES, 1)):
        dy, dx = curve[end, 0] - curve[end - 2 * way, 0], curve[end, 1] - curve[end - 2 * way, 1] + way * 1e-6
        stretch = _STRAIGHT_END / math.hypot(dy, dx)
        curve[end + way, 0], curve[end + way, 1] = curve[end, 0] + stretch * dy, curve[end, 1] + stretch * dx
    return curve


@kernel
def _in_unit_steps(curve: Points) -> Points:
    distance = np.zeros(len(curve))
    for index in range(1, len(curve)):
        dy, dx = curve[index, 0] - curve[index - 1, 0], curve[index, 1] - curve[index - 1, 1]
        distance[index] = distance[index - 1] + math.hypot(dy, dx)
    points, last = np.zeros((math.ceil(distance[-1]), 2)), 0
    for step in range(len(points)):
        while distance[last + 1] <= step:
            last += 1
        share = (step - distance[last]) / (distance[last + 1] - distance[last])
        for side in range(2):
            points[step, side] = curve[last, side] + share * (curve[last + 1, side] - curve[last, side])
    return points


@kernel
def _walk_from_end(pixels: NDArray[np.intp]) -> Points:
    """Each pixel's distance from the remotest one, walking inside the shape where that is possible."""
    cost = np.full((pixels[:, 0].max() + 3, pixels[:, 1].max() + 3), _OUTSIDE)
    for y, x in pixels:
        cost[y + 1, x + 1] = 1.0
    along = np.zeros(len(pixels))
    for _ in range(2):
        start = along.argmax()
        distance = np.full(cost.shape, 1e9)
        distance[pixels[start, 0] + 1, pixels[start, 1] + 1] = 0.0
        for sweep in range(4):
            _sweep(distance, cost, 1 - 2 * (sweep % 2))
        for index in range(len(pixels)):
            along[index] = distance[pixels[index, 0] + 1, pixels[index, 1] + 1]
    return along


@kernel
def _sweep(distance: Points, cost: Points, way: int) -> None:
    height, width = cost.shape
    for row in range(1, height - 1):
        y = row if way > 0 else height - 1 - row
        for x in range(1, width - 1):
            straight = min(distance[y - way, x], distance[y, x - 1]) + cost[y, x]
            diagonal = min(distance[y - way, x - 1], distance[y - way, x + 1]) + 1.414 * cost[y, x]
            distance[y, x] = min(distance[y, x], straight, diagonal)
        for x in range(width - 2, 0, -1):
            distance[y, x] = min(distance[y, x], distance[y, x + 1] + cost[y, x])


@kernel
def nearest_steps(places: Points, curve: Points) -> NDArray[np.intp]:
    steps = np.zeros(len(places), np.intp)
    y, x, least = places[:, 0].copy(), places[:, 1].copy(), np.full(len(places), np.inf)
    for step in range(len(curve)):
        row, column = curve[step]
        for index in range(len(places)):  # innermost and without a branch, so that it is vectorised
            squared = (y[index] - row) ** 2 + (x[index] - column) ** 2
            steps[index] = step if squared < least[index] else steps[index]
            least[index] = min(squared, least[index])
    return steps


@kernel
def _sum_by_step(steps: NDArray[np.intp], values: NDArray[np.float32], length: int) -> Points:
    sums = np.zeros((length, values.shape[1]))
    for index in range(len(steps)):
        for column in range(values.shape[1]):
            sums[steps[index], column] += values[index, column]
    return sums

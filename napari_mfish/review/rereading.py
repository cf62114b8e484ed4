"""Making a chromosome of pixels that a person has put together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.special import logit, softmax

from napari_mfish.karyotype.centromeres import at_usual_place
from napari_mfish.karyotype.chromosome import Chromosome, Places, Segment
from napari_mfish.result import Result
from napari_mfish.review.places import among, positions, union
from napari_mfish.spread.axis import Axis, nearest_steps, trace_axis
from napari_mfish.spread.homologues import Floats, Sizes, ploidy
from napari_mfish.spread.kit import usual_levels
from napari_mfish.spread.mixture import adapt_centres, colour_evidence, colour_likelihood, mean_of_rows
from napari_mfish.spread.scale import WIDTH
from napari_mfish.spread.segments import best_path
from napari_mfish.spread.training import Labels

_AT_MOST = 0.85  # the person vouched for its outline, not for its class, so it stays in the queue
_SWITCH_COST = 7.0  # cross-sections that are wrong in one fluor
_FORMER, _CONFIRMED = 0.15, 3.0  # what a pixel's former label adds to the evidence for that class
_BRUSHED_SWITCH_COST = 1.0
_SURPLUS_COST = 2.5  # in log odds
_FRAGMENT = 0.3  # of its class's area


class Reader:
    """Knows the colour and size of each class in one cell, as corrected so far."""

    def __init__(self, result: Result) -> None:
        self._result, self._readings, self._species = result, result.readings, result.species
        self.kinds = {kind.label: index for index, kind in enumerate(result.species)}
        self._plain = [c for c in result.chromosomes if len(c.segments) == 1 and c.painted and c.centromeres]

    @cached_property
    def centres(self) -> Floats:
        """(class, fluor)."""
        shape = len(self._species), len(self._result.spread.fluors)
        sums, weights = np.zeros(shape), np.zeros(shape[0])
        for chromosome in self._plain:
            kind = self.kinds[chromosome.label]
            sums[kind] += chromosome.confidence * np.median(chromosome.profile, axis=0)
            weights[kind] += chromosome.confidence
        seen, kit = sums / np.maximum(weights, 1e-9)[:, None], self._result.kit
        if kit is None:
            return np.where(weights[:, None] > 0, seen, usual_levels(np.zeros(shape, bool)))
        return adapt_centres(kit.colours, seen, weights)

    @cached_property
    def sizes(self) -> Sizes:
        if not self._plain:
            return Sizes(
                np.full(len(self._species), 4 * self._readings.width**2), np.ones(len(self._species))
            )
        areas = np.array([len(chromosome.pixels) for chromosome in self._plain], float)
        return Sizes.fit(self._species, areas, np.array([self.kinds[c.label] for c in self._plain]))

    def ranking(self, chromosome: Chromosome, start: float = 0, stop: float = 1) -> list[int]:
        """The labels of all classes, by how well they suit the colour of that stretch, and a whole's size."""
        steps = len(chromosome.profile)
        colour = chromosome.profile[min(int(start * steps), steps - 1) : int(stop * steps) + 1].mean(axis=0)
        odds = colour_likelihood(colour_evidence(colour[None], self.centres), 4 * WIDTH**2)[0]
        if (start, stop) == (0, 1):
            odds += 0.3 * self.sizes.likelihood(len(chromosome.pixels))
        return [self._species[kind].label for kind in np.argsort(-odds)]

    def read(self, pixels: Places, former: Sequence[Chromosome] = ()) -> Chromosome:
        """Call its classes from its colours. It is made of the `former` chromosomes, and leans to theirs."""
        axis, colours = self._trace(pixels), self._readings.colours(pixels)
        evidence = colour_evidence(colours, self.centres)
        layers = self._result.layers[tuple(pixels.T)]
        others = layers.astype(int)
        for old in former:
            rows = positions(pixels, old.pixels[shared := among(old.pixels, pixels)])
            evidence[rows, self._kinds_of(old.pixel_labels[shared])] += (
                _CONFIRMED if old.confirmed else _FORMER
            )
            others[rows] -= 1
        # Under another chromosome the colours are those of both.
        evidence *= np.where((others > 0) | (layers > 1), 0.02, 1)[:, None]
        segments = self._segments(axis, evidence, _SWITCH_COST)
        if len(segments) == 1:
            segments = (self._whole(evidence, former),)
        sure = min(segment.confidence for segment in segments)
        return self._oriented(self._made(pixels, axis, segments, sure), former)

    def as_brushed(self, pixels: Places, labels: Labels, former: Sequence[Chromosome] = ()) -> Chromosome:
        """With just these `labels`."""
        axis = self._trace(pixels)
        votes = np.eye(len(self._species), dtype=np.float32)[self._kinds_of(labels)]
        sure = min((old.confidence for old in former), default=1.0)
        segments = tuple(
            replace(s, confidence=sure) for s in self._segments(axis, votes, _BRUSHED_SWITCH_COST)
        )
        made = replace(self._made(pixels, axis, segments, sure), brushed=labels)
        for old in former:
            if among(old.pixels, pixels).mean() > 0.7 and len(pixels) < 1.5 * len(old.pixels):
                # A touch of the brush leaves what was known of it.
                made = made.flipped() if np.subtract(*made.shares_of(old.axis[[0, -1]])) > 0 else made
                centromeres = tuple(float(made.shares_of(old.point_at(s)[None])[0]) for s in old.centromeres)
                same = old.origins == made.origins
                return replace(
                    made,
                    centromeres=centromeres,
                    ring=old.ring,
                    painted=old.painted or not same,
                    shortened=old.shortened * same,
                )
        return self._oriented(made, former)

    def with_centromere(self, chromosome: Chromosome) -> Chromosome:
        """With one centromere, where the picture and its class suggest, and the short arm first."""
        steps = (chromosome.pixel_shares * len(chromosome.axis)).astype(np.intp)
        axis = Axis(chromosome.axis, steps)
        seen = axis.sums(self._readings.centromere(chromosome.pixels)[:, None])[:, 0]
        odds = gaussian_filter1d(2 * logit(np.clip(seen / np.maximum(axis.widths, 1), 0.01, 0.99)), 1.0)
        plain = len(chromosome.segments) == 1
        arm = self._species[self.kinds[chromosome.segments[0].label]].short_arm if plain else None
        share = (at_usual_place(odds, arm) + 0.5) / axis.length
        placed = replace(chromosome, centromeres=(share,))
        return placed.flipped() if share > 0.5 else placed

    def _oriented(self, chromosome: Chromosome, former: Sequence[Chromosome]) -> Chromosome:
        """A piece far too small for its class is a fragment, unless a former centromere lies in it."""
        expected = self.sizes.areas[self.kinds[chromosome.label]]
        marks = [old.point_at(share).round().astype(np.intp) for old in former for share in old.centromeres]
        centric = len(chromosome.pixels) > _FRAGMENT * expected or (
            len(chromosome.pixels) > 0.5 * self._readings.width**2
            and among(np.array(marks, np.intp).reshape(-1, 2), chromosome.pixels).any()
        )
        return self.with_centromere(chromosome) if centric else chromosome

    def _trace(self, pixels: Places) -> Axis:
        """On the working grid, for whose scale the tracing is made."""
        step = self._readings.width / WIDTH
        coarse = max(step, 1)
        traced = trace_axis(union([(pixels / coarse).astype(np.intp)]))
        points = np.ascontiguousarray((traced.points + 0.5) * coarse - 0.5)
        return Axis(points, nearest_steps(pixels.astype(float), points))

    def _segments(self, axis: Axis, evidence: NDArray[np.float32], cost: float) -> tuple[Segment, ...]:
        path = best_path(axis.sums(evidence) / np.quantile(axis.widths, 0.7).clip(1), cost)
        edges = [0, *(np.flatnonzero(np.diff(path)) + 1).tolist(), len(path)]
        return tuple(
            Segment(self._species[path[start]].label, start / len(path), stop / len(path), _AT_MOST)
            for start, stop in pairwise(edges)
        )

    def _whole(self, evidence: NDArray[np.float32], former: Sequence[Chromosome]) -> Segment:
        """The class of a chromosome of one colour, by that colour, its size and the room in the cell."""
        copies = Counter(self.kinds[c.label] for c in self._plain if c not in former)
        sets = ploidy(len(self._result.chromosomes), len(self._species))
        full = np.array([copies[kind] >= sets for kind in range(len(self._species))])
        full[-2:] = copies[len(full) - 2] + copies[len(full) - 1] >= sets
        odds = colour_likelihood(mean_of_rows(evidence), 4 * WIDTH**2) - _SURPLUS_COST * full
        chances = softmax(odds + 0.5 * self.sizes.likelihood(len(evidence)))
        return Segment(self._species[chances.argmax()].label, 0, 1, min(float(chances.max()), _AT_MOST))

    def _made(self, pixels: Places, axis: Axis, segments: tuple[Segment, ...], sure: float) -> Chromosome:
        profile = axis.sums(self._readings.colours(pixels)) / np.maximum(axis.widths, 1)[:, None]
        at_edge = bool((pixels == 0).any() or (pixels == np.subtract(self._readings.frame, 1)).any())
        return Chromosome(pixels, axis.points, profile, segments, (), sure, at_edge=at_edge, kept=True)

    def _kinds_of(self, labels: Labels) -> NDArray[np.intp]:
        return np.searchsorted(list(self.kinds), labels)


def rehearse(result: Result) -> None:
    """Load the compiled code that corrections use, for which the first would otherwise wait."""
    for chromosome in result.chromosomes[-1:]:
        Reader(result).read(chromosome.pixels)

"""Dropping the chromosomes on the slide, so that only those meant to touch or cross do."""

from dataclasses import replace

import cv2
import numpy as np

from napari_mfish.errors import InputError
from napari_mfish.samples.spread.body import Body, Points
from napari_mfish.samples.spread.chromatin import Floats
from napari_mfish.samples.spread.conditions import Conditions

_GAP = 4.0
_PRESS = 1.5
"""How far touching outlines sink into each other."""
_TRIES = 24


def scatter(
    bodies: list[Body], frame: tuple[int, int], conditions: Conditions, rng: np.random.Generator
) -> list[Body]:
    """The bodies in the same order, laid out in a rough disc within the frame."""
    height, width = frame
    area = sum(2 * body.radius.mean() * body.length for body in bodies)
    reach = np.sqrt(area / rng.uniform(0.17, 0.25) / np.pi)
    centre = complex(width * rng.uniform(0.44, 0.56), height * rng.uniform(0.47, 0.53))
    clearance = max(body.radius.max() for body in bodies) + _GAP
    # An axis may not enter the blocked pixels: those near the frame's edge or near another body.
    blocked = np.ones(frame, np.uint8)
    blocked[int(clearance) : -int(clearance), int(clearance) : -int(clearance)] = 0
    placed = {}
    clusters = _clusters(bodies, conditions, rng)
    for cluster in sorted(clusters, key=lambda cluster: -sum(body.length for body in cluster.values())):
        points = np.concatenate([body.axis[::3] for body in cluster.values()])
        for widening in np.geomspace(1, 8, 120):
            turns = np.exp(2j * np.pi * rng.random((2, _TRIES, 1)))
            targets = centre + widening * reach * np.sqrt(rng.random((_TRIES, 1))) * turns[1]
            tried = (points - points.mean()) * turns[0] + targets
            ys, xs = tried.imag.round().clip(0, height - 1), tried.real.round().clip(0, width - 1)
            if (free := np.flatnonzero(~blocked[ys.astype(int), xs.astype(int)].any(axis=1))).size:
                break
        else:
            raise InputError("The chromosomes do not fit in the frame. Ask for smaller clusters.")
        for index, body in cluster.items():
            placed[index] = body = body.moved(points.mean(), turns[0, free[0], 0], targets[free[0], 0])
            line = np.column_stack([body.axis.real, body.axis.imag])[::3].round().astype(np.int32)
            cv2.polylines(blocked, [line], False, 1, round(2 * (body.radius.max() + clearance)))
    return [placed[index] for index in range(len(bodies))]


def _clusters(bodies: list[Body], conditions: Conditions, rng: np.random.Generator) -> list[dict[int, Body]]:
    """The bodies by index, in groups that have their contacts made and then move as one."""
    touches = (
        ["side"] * conditions.side_by_side + ["t"] * conditions.t_shaped + ["end"] * conditions.end_to_end
    )
    # The ones that cross are taken first, and mostly long: a short one would vanish under the other.
    odds = [body.length * rng.uniform(0.4, 1) * (not body.ring) for body in bodies]
    free = np.argsort(odds).tolist()
    clusters: list[dict[int, Body]] = []
    for contact in ["cross"] * conditions.crossings + rng.permutation(touches).tolist():
        joins = bool(clusters) and len(clusters[-1]) < conditions.cluster_size
        if len(free) < 2 - joins:
            raise InputError(f"{len(bodies)} chromosomes are too few for so many to touch and cross.")
        if contact != "cross":
            rng.shuffle(free)
        if not joins:
            clusters.append({free[-1]: bodies[free.pop()]})
        cluster, index = clusters[-1], free.pop()
        partner = int(rng.choice(list(cluster)))
        if contact == "cross":
            cluster[partner] = replace(cluster[partner], crossed=True)
            cluster[index] = _across(bodies[index], cluster[partner], rng)
        else:
            cluster[index] = _against(bodies[index], cluster[partner], list(cluster.values()), contact, rng)
    return clusters + [{index: bodies[index]} for index in free]


def _across(body: Body, partner: Body, rng: np.random.Generator) -> Body:
    (point, heading), (target, other) = body.at(rng.uniform(0.3, 0.7)), partner.at(rng.uniform(0.3, 0.7))
    turn = other / heading * np.exp(1j * rng.choice([-1, 1]) * rng.uniform(0.8, np.pi - 0.8))
    return replace(body.moved(point, turn, target), crossed=True)


def _against(body: Body, partner: Body, cluster: list[Body], contact: str, rng: np.random.Generator) -> Body:
    """Aim the body at its partner, and slide it in from afar until it meets the cluster."""
    end, other_end = rng.integers(2, size=2)
    point, heading = body.at(0.5 if contact == "side" else end)
    target, other = partner.at(other_end if contact == "end" else rng.uniform(0.3, 0.7))
    away = other * (2 * other_end - 1 if contact == "end" else rng.choice([-1j, 1j]))
    wanted = (other if contact == "side" else away) * (1 - 2 * end) * np.exp(1j * rng.uniform(-0.25, 0.25))
    body = body.moved(point, wanted / heading, target)

    centres, radii = _discs([body])
    other_centres, other_radii = _discs(cluster)
    offsets = (other_centres[:, None] - centres) / away
    room = np.maximum(other_radii[:, None] + radii - _PRESS, 0) ** 2 - offsets.imag**2
    distance = np.max(offsets.real[room > 0] + np.sqrt(room[room > 0]))
    return body.moved(0, 1, distance * away)


def _discs(bodies: list[Body]) -> tuple[Points, Floats]:
    """Centres and radii of discs that fill the outlines."""
    radii = [
        body.radius if body.ring else np.minimum(body.radius, np.minimum(body.along, body.along[::-1]))
        for body in bodies
    ]
    return np.concatenate([body.axis for body in bodies]), np.concatenate(radii)

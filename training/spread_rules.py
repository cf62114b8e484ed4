"""Fit the kits' levels and the logistic rules: python -m training.spread_rules ADIR NETWORKS

NETWORKS holds a folder 0, 1 and 2 for each fold's two networks, so that every spread is read by ones that
never saw its slide. The fits to all slides replace the shipped files. NETWORKS/without/SLIDE gets the fits
that leave that slide out, for benchmarks/accuracy.py.
"""

import argparse
import json
import shutil
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from napari_mfish import Settings
from napari_mfish.spread import fitted
from napari_mfish.spread.fitted import log_odds
from napari_mfish.spread.genome import OVERLAP
from napari_mfish.spread.kit import usual_levels
from napari_mfish.spread.kit_table import BUILT_IN_FOLDER, write_kit
from napari_mfish.spread.links import find_links
from napari_mfish.spread.pieces import cut_pieces
from napari_mfish.spread.pixels import group_rows
from napari_mfish.spread.scale import resize_labels
from napari_mfish.spread.segments import host_of
from napari_mfish.spread.steps import Steps
from napari_mfish.spread.tidy import tidy
from training.adir import FOLDS, Traced, traced_spreads, use_model
from training.grafts import Grafter
from training.simulated import rearranged_spread

SIMULATED, GRAFTS = 18, 5  # cells, and grafts in a cell
# Signs that can only speak for, or only against. With few real rearrangements a free fit gets some backwards.
FOR = {"origin", "class_odds", "margin"}
AGAINST = {"off_colour", "seam", "contact", "misfit", "suspicion", "noise", "doubt", "remoteness"}
AGAINST |= {"company_at_edge", "company_remote", "company_stout"}


def majority(labels: np.ndarray) -> tuple[int, float]:
    """The commonest class, and its share of the pixels that have a class; no share if few have one."""
    votes = np.bincount(labels, minlength=OVERLAP + 1)[1:OVERLAP]
    return votes.argmax() + 1, votes.max() / votes.sum() if votes.sum() > 0.4 * len(labels) else 0


def observations(steps: Steps, truth: np.ndarray, traced: Traced | None) -> Iterator[tuple[str, dict, bool]]:
    """Each decision that a rule made on one spread: the rule, its signs, and the right answer."""
    pixels, evidence = steps.pixels, steps.solve().evidence
    truth = resize_labels(truth, pixels.mask.shape)[pixels.mask]
    tidied = tidy(pixels, evidence, steps.species, steps.picked_kinds)
    names = [kind.name for kind in steps.species]
    if traced:
        numbers = cut_pieces(pixels, evidence.argmax(axis=1))
        pieces = group_rows(numbers)
        owners = [majority(truth[rows]) for rows in pieces]
        for (a, b), link in find_links(pixels, numbers, pieces).items():
            if min(owners[a][1], owners[b][1]) > 0.7:
                yield link.rule, link.signs, owners[a][0] == owners[b][0]
    is_whole = not traced or traced.slide != "P12"  # whose truth leaves out some of the cell's own
    for one in tidied.objects:
        belongs = (truth[one.rows] > 0).mean() > 0.5
        if not traced or traced.complete:
            yield "chromosome", one.signs.chromosome, belongs
        if is_whole and log_odds("chromosome", one.signs.chromosome) > -2:
            yield "member", one.signs.member, belongs

    for one in tidied.suspects if is_whole else ():
        yield "hidden", one.signs, (truth[one.tips] == one.kind + 1).sum() >= max(0.3 * len(one.tips), 8)

    for called in tidied.chromosomes:
        own = truth[called.body.rows]
        label, purity = majority(own)
        host = host_of(called.stretches)
        if traced and not traced.rearranged and purity and len(called.stretches) == 1 and host.signs:
            yield "call", host.signs, purity > 0.8 and label == host.kind + 1
        for stretch in (*called.suspected, *called.stretches):
            if stretch.kind == host.kind or "origin" not in stretch.signs:
                continue
            if not traced:
                yield (
                    "segment",
                    stretch.signs,
                    (own[stretch.holds(called.body.axis.steps)] == stretch.kind + 1).mean() > 0.4,
                )
            elif purity:
                # The real truth gives a derivative one class, so only the karyotype tells a true segment.
                listed = frozenset((names[stretch.kind], names[host.kind])) in traced.exchanges
                if listed or names[label - 1] not in traced.unsure:
                    yield "segment", stretch.signs, listed


def graft_observations(steps: Steps, traced: Traced, seed: int) -> Iterator[tuple[str, dict, bool]]:
    """Few real cells have true segments, and fewer still a kit other than Vysis."""
    altered = Steps(steps.spread, Settings())
    altered.planes, truth, _ = Grafter(steps, traced.truth, traced.unsure).graft(
        GRAFTS, np.random.default_rng(seed)
    )
    return (seen for seen in observations(altered, truth, None) if seen[0] == "segment" and seen[2])


def logistic(table: pd.DataFrame) -> dict[str, float]:
    signs = table.drop(columns=["right", "specimen"]).astype(float).assign(bias=1.0)
    x, y = signs.to_numpy(), table["right"].to_numpy(float)

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = x @ weights
        return (np.logaddexp(0, odds) - y * odds).sum() + 0.05 * weights @ weights, x.T @ (
            expit(odds) - y
        ) + 0.1 * weights

    bounds = [(0 if name in FOR else None, 0 if name in AGAINST else None) for name in signs]
    weights = minimize(cost, np.zeros(x.shape[1]), jac=True, bounds=bounds).x
    return dict(zip(signs, weights.round(2).tolist(), strict=True))


def seen_levels(steps: Steps, traced: Traced) -> np.ndarray:
    truth = resize_labels(traced.truth, steps.pixels.mask.shape)[steps.pixels.mask]
    return np.array([
        steps.pixels.colours[truth == kind.label].mean(axis=0) + (np.nan if kind.name in traced.unsure else 0)
        for kind in traced.kit.chromosomes
    ])  # fmt: skip


def write_fits(rows: dict, levels: dict, without: str, model: Path, kits: Path) -> None:
    tables = {
        rule: pd.DataFrame([row for row in own if row["specimen"] != without]) for rule, own in rows.items()
    }
    (model / fitted.WEIGHTS).write_text(
        json.dumps({rule: logistic(t) for rule, t in tables.items()}, indent=2) + "\n"
    )
    for kit, specimens in levels.items():
        # Each specimen has one vote, and so have the usual levels.
        votes = [np.nanmedian(cells, axis=0) for name, cells in specimens.items() if name != without]
        write_kit(
            replace(kit, levels=np.nanmean([*votes, usual_levels(kit.codes)], axis=0)),
            kits / f"{kit.name}.csv",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adir", type=Path)
    parser.add_argument("networks", type=Path)
    options = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)  # a class that a cell lacks has the level NaN

    rows, levels = defaultdict(list), defaultdict(lambda: defaultdict(list))
    real = traced_spreads(options.adir)
    for fold in range(len(FOLDS)):
        use_model(model := options.networks / str(fold))
        shutil.copy(fitted.SHIPPED / fitted.WEIGHTS, model)
        cells = [(one.spread, one.truth, one) for one in real if one.fold == fold]
        cells += [(*rearranged_spread(20_000 + seed), None) for seed in range(fold, SIMULATED, len(FOLDS))]
        for seed, (spread, truth, traced) in enumerate(cells):
            steps, specimen = Steps(spread, Settings()), traced.specimen if traced else "simulated"
            seen = list(observations(steps, truth, traced))
            if traced and traced.takes_grafts:
                seen += graft_observations(steps, traced, seed)
            for rule, signs, right in seen:
                rows[rule].append({**signs, "right": right, "specimen": specimen})
            if traced:
                levels[traced.kit][specimen].append(seen_levels(steps, traced))

    write_fits(rows, levels, "", fitted.SHIPPED, BUILT_IN_FOLDER)
    for traced in {one.slide: one for one in real}.values():
        model = options.networks / "without" / traced.slide
        (model / "kits").mkdir(parents=True, exist_ok=True)
        for network in (fitted.NETWORK, fitted.ORIGINS):
            shutil.copy(options.networks / str(traced.fold) / network, model)
        write_fits(rows, levels, traced.specimen, model, model / "kits")


if __name__ == "__main__":
    main()

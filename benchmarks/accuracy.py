"""The figures of docs/accuracy.md: python -m benchmarks.accuracy ADIR SCORER [--networks NETWORKS] [PART...]

SCORER is the score_spreads.py that defines the figures. With NETWORKS, the folder that training.spread_rules
filled, each slide is analysed with the network, rules and kit levels that were fitted without it.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from importlib import import_module
from itertools import pairwise, product
from pathlib import Path

import cv2
import numpy as np
import tifffile

from napari_mfish import Result, Settings, Spread, analyse, read_spread
from napari_mfish.analysis import complete
from napari_mfish.karyotype.case import Case
from napari_mfish.spread.steps import Steps
from napari_mfish.spread.training import classes_only, draw_training
from training.adir import Traced, traced_spreads, use_model
from training.grafts import Graft, Grafter

CASES = {
    "V24": "V24",
    "V28": "V28 with V29",
    "V13": "V13",
    "A01": "A01",
    "A06": "A06",
    "A20": "A20, A22, A23",
}


def again(first: Steps, settings: Settings, *, levels: bool = True, **layers) -> Result:
    """Another analysis of the same spread, without running the network again."""
    steps = Steps(first.spread, settings, **layers)
    steps.planes, steps.maps = first.planes, first.maps
    steps.kits = first.kits if levels else [replace(kit, levels=None) for kit in first.kits]
    return complete(steps)


def rescanned(spread: Spread, change) -> Result:
    return analyse(
        replace(spread, dapi=change(spread.dapi), paints=np.stack(list(map(change, spread.paints))))
    )


def with_true_pixels(steps: Steps, traced: Traced) -> Result:
    picks = draw_training(traced.truth, 20, 0)
    return again(steps, Settings(), training=picks, picks=picks)


def finer(plane: np.ndarray) -> np.ndarray:
    return cv2.resize(plane, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)


# By part, what else is tried on each spread that has no rearrangement.
VARIANTS = {
    "stages": {
        "papers' mask and normalisation, SOMP": lambda s, _: again(s, Settings(paper=True), levels=False),
        "+ corrected planes, network's mask": lambda s, _: again(
            s, Settings(solver="somp", tidy=False), levels=False
        ),
        "+ network's colours, mixture solver": lambda s, _: again(s, Settings(tidy=False), levels=False),
        "+ tidying (on/off table only)": lambda s, _: again(s, Settings(), levels=False),
    },
    "solvers": {
        f"{name}, tidied": lambda s, _, name=name: again(s, Settings(solver=name))
        for name in ("somp", "homotopy")
    },
    "picks": {"20 true pixels a class": with_true_pixels},
    "cameras": {
        "3 times the resolution": lambda s, _: rescanned(s.spread, finer),
        "12 bits with an offset": lambda s, _: rescanned(
            s.spread, lambda plane: plane.astype(np.uint16) * 15 + 200
        ),
    },
}


def calls(result: Result, traced: Traced) -> list[tuple[float, bool]]:
    """Each chromosome's confidence, and whether its class is that of most of its true pixels."""
    truth, verdicts = classes_only(traced.truth), []
    for chromosome in result.cell.chromosomes:
        own = truth[tuple(chromosome.pixels.T)]
        if own.any():
            verdicts.append(
                (chromosome.confidence, chromosome.origins == (np.bincount(own[own > 0]).argmax(),))
            )
    return verdicts


def grafts_found(steps: Steps, traced: Traced, seed: int) -> list[tuple[Graft, bool]]:
    """For each of three grafts, whether one chromosome has both its classes."""
    altered = Steps(steps.spread, Settings())
    altered.planes, _, grafts = Grafter(steps, traced.truth, traced.unsure).graft(
        3, np.random.default_rng(seed)
    )
    origins = [set(chromosome.origins) for chromosome in complete(altered).chromosomes]
    return [(one, {one.host + 1, one.guest + 1} in origins) for one in grafts if one.host != one.guest]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adir", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(VARIANTS)} and grafts")
    parser.add_argument("--networks", type=Path)
    options = parser.parse_intermixed_args()
    sys.path.append(str(options.scorer.parent))
    scorer = import_module(options.scorer.stem)

    def score(result: Result, traced: Traced):
        with tempfile.TemporaryDirectory() as folder:
            step = result.labels.shape[0] // traced.truth.shape[0]
            tifffile.imwrite(Path(folder, "labels.tif"), result.labels[step // 2 :: step, step // 2 :: step])
            Path(folder, "result.json").write_text(json.dumps({"iscn": result.iscn}))
            return scorer.score_spread(traced.truth_file, Path(folder))

    scores, verdicts, marked, cases = defaultdict(list), [], defaultdict(list), defaultdict(dict)
    grafts = []
    for traced in traced_spreads(options.adir):
        if options.networks:
            use_model(model := options.networks / "without" / traced.slide)
            os.environ["NAPARI_MFISH_KITS"] = str(model / "kits")
        steps = Steps(traced.spread, Settings())
        result = complete(steps)
        scores["default"].append(own := score(result, traced))
        print(
            traced.name,
            f"{own.pixels:.1%}",
            own.called == own.truth,
            result.iscn,
            *result.problems,
            file=sys.stderr,
        )
        if "grafts" in options.parts and traced.takes_grafts:
            grafts += grafts_found(steps, traced, len(scores["default"]))
        if not result.problems:
            cases[traced.specimen][traced.name] = result.cell
        if not traced.rearranged:
            verdicts += [] if result.problems else calls(result, traced)
            marked[own.called == own.truth].append(bool(result.review_reasons))
            for title, variant in (item for part in options.parts for item in VARIANTS.get(part, {}).items()):
                scores[title].append(score(variant(steps, traced), traced))
        else:
            exchanges = own.called and own.called.exchanges
            marked[exchanges == own.truth.exchanges and own.called.total == own.truth.total].append(
                bool(result.review_reasons)
            )

    for title, own in scores.items():
        print(f"\n{title}")
        scorer.print_table(own)
    confidence, right = np.array(verdicts).T
    for low, high in ((0.9, 1.01), (0.7, 0.9), (0, 0.7)):
        inside = (confidence >= low) & (confidence < high)
        print(f"confidence {low:.0%} to {min(high, 1):.0%}: {inside.sum()}, {right[inside].mean():.1%} right")
    for inside, (low, high) in product((False, True), pairwise((0.3, 0.6, 1, 4))) if grafts else ():
        found = [seen for one, seen in grafts if one.inside == inside and low <= one.widths < high]
        print(
            f"{'bands' if inside else 'tips'} {low} to {high} widths long: {sum(found)} of {len(found)} found"
        )
    for is_right, flags in marked.items():
        print(
            f"{len(flags)} {'right' if is_right else 'wrong'} cells: {np.mean(flags):.0%} marked for review"
        )
    for specimen, title in CASES.items():
        case = Case(cases[specimen])
        print(
            f"{title}: {case.iscn}\n   clonal:",
            *(f"{r.change} in {len(r.cells)};" for r in case.recurrences if r.clonal),
            case.warning,
        )
    for file in sorted(options.adir.glob("*EX/*D.tif")):
        print(file.stem, *analyse(read_spread(file)).problems or ["is given a karyotype"])


if __name__ == "__main__":
    main()

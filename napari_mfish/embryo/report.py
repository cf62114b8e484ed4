"""An evaluation as four tables."""

from collections.abc import Sequence
from pathlib import Path

from napari_mfish.embryo.evaluation import Evaluation
from napari_mfish.embryo.files import replacing
from napari_mfish.embryo.stages import RANGES
from napari_mfish.tables import Cell, write_table


def write_report(folder: Path, evaluations: Sequence[Evaluation]) -> None:
    """Write `summary.csv`, `confusion.csv`, `terms.csv` and `pairs.csv`."""

    def write(name: str, columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        rounded = [[round(cell, 4) if isinstance(cell, float) else cell for cell in row] for row in rows]
        with replacing(folder / f"{name}.csv") as draft:
            write_table(draft, ["features", *columns], rounded)

    write(
        "summary",
        ["images", "left_out", "range_accuracy", "stage_accuracy", "term_auc"],
        [
            (e.name, int(e.confusion.sum()), e.left_out, e.range_accuracy, e.stage_accuracy, e.term_auc)
            for e in evaluations
        ],
    )
    write(
        "confusion",
        ["true_range", *(f"called {name}" for name in RANGES)],
        [
            (e.name, f"stage {name}", *counts)
            for e in evaluations
            for name, counts in zip(RANGES, e.confusion.tolist(), strict=True)
        ],
    )
    write(
        "terms",
        ["stage_range", "term", "images", "auc", "f1"],
        [
            (e.name, f"stage {t.stage_range}", t.term, t.images, t.auc, t.f1)
            for e in evaluations
            for t in e.terms
        ],
    )
    write(
        "pairs",
        ["stage_range", "kind", "commoner", "rarer", "commoner_images", "rarer_images", "RS", "RA"],
        [
            (e.name, f"stage {p.stage_range}", p.kind, p.commoner, p.rarer, *p.images, p.rs, p.ra)
            for e in evaluations
            for p in e.pairs
        ],
    )


def headline(evaluation: Evaluation) -> str:
    parts = [f"stage range {evaluation.range_accuracy:.1%}"]
    if evaluation.stage_accuracy is not None:
        parts.append(f"exact stage {evaluation.stage_accuracy:.1%}")
    if evaluation.term_auc is not None:
        parts.append(f"term AUC {evaluation.term_auc:.3f}")
    line = f"{evaluation.name}: {', '.join(parts)}, on {evaluation.confusion.sum():,} images."
    refused = f" Refused to score {evaluation.left_out:,} more: they, or their genes, were trained on."
    return line + (refused if evaluation.left_out else "")

"""The PDF report of a case."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from reportlab.platypus import Flowable, KeepTogether, PageBreak

from napari_mfish._version import __version__
from napari_mfish.errors import InputError
from napari_mfish.io import pdf
from napari_mfish.io.cases import Listed, by_name, case_of
from napari_mfish.io.report_cell import cell_page, review_state
from napari_mfish.io.results import Summary
from napari_mfish.karyotype.case import Case
from napari_mfish.result import Result
from napari_mfish.runtime import Progress, silent


def write_report(
    cells: Sequence[Listed], path: Path, *, title: str = "", progress: Progress = silent
) -> None:
    """Write the report of the `cells` as their folders hold them. Those not yet analysed are named."""
    named = by_name(cells)
    summaries = {name: cell.summary for name, cell in named.items() if cell.summary}
    if not summaries:
        raise InputError("There is no result to report. Analyse the spreads first.")
    pages: list[Flowable] = []
    settings = defaultdict(list)
    for done, name in enumerate(summaries):
        progress(done / len(summaries), f"Drawing {name}")
        result = named[name].read()
        pages += [PageBreak(), *cell_page(name, result, summaries[name])]
        settings[_settings(result)].append(name)
    progress(1, "Writing the report")
    title = f"M-FISH report: {title or path.stem}"
    front = [
        pdf.text(title, pdf.TITLE),
        pdf.text(
            f"{date.today().isoformat()}, napari-mfish {__version__}. For research use, not for diagnosis."
        ),
        *_case(case_of(cells), summaries, [name for name in named if name not in summaries]),
        KeepTogether([pdf.text("Settings", pdf.HEADING), _settings_table(settings)]),
    ]
    pdf.write([*front, *pages], path, title)


def _case(case: Case, summaries: dict[str, Summary], waiting: list[str]) -> Iterator[Flowable]:
    counted = [summaries[name] for name in case.included]
    total = len(summaries) + len(waiting)
    reviewed = sum(summary.review.reviewed for summary in counted)
    yield pdf.text("Karyotype of the case", pdf.HEADING)
    yield pdf.text(case.iscn or "None: no cell has a karyotype.", pdf.KARYOTYPE)
    yield pdf.text(f"From {len(counted)} of {total} cells. A person has reviewed {reviewed} of them.")
    if flagged := sum(bool(s.review_reasons) for s in counted):
        yield pdf.text(f"{flagged} of them are still marked for review.", pdf.WARNING)
    if case.warning:
        yield pdf.text(case.warning, pdf.WARNING)
    if waiting:
        yield pdf.text(f"Not analysed: {', '.join(waiting)}.", pdf.WARNING)

    yield pdf.text("Findings", pdf.HEADING)
    rows = [
        [
            str(found.change),
            "yes" if found.clonal else "no",
            f"{len(found.cells)} of {len(counted)}",
            found.in_words,
        ]
        for found in sorted(case.recurrences, key=lambda found: not found.clonal)
    ]
    if rows:
        yield pdf.table(
            ["Finding", "Clonal", "Cells", "Seen in (? marks doubt)"], rows, [0.18, 0.09, 0.11, 0.62]
        )
    else:
        yield pdf.text("None.")
    yield pdf.text(case.aberrations.in_words)

    yield pdf.text("Cells", pdf.HEADING)
    rows = [
        [name, summary.iscn or "No karyotype", review_state(summary)] for name, summary in summaries.items()
    ]
    yield pdf.table(["Cell", "Karyotype", "Review"], rows, [0.2, 0.5, 0.3])


def _settings(result: Result) -> str:
    settings = result.settings
    parts = [
        f"Kit {result.kit.name} ({'chosen' if settings.kit else 'recognised'})" if result.kit else "No kit",
        f"fluors {', '.join(result.spread.fluors)}",
        f"solver {settings.solver_name}",
        *([f"sparsity {settings.sparsity}"] if settings.sparsity else []),
        *([f"window {settings.window}"] if settings.solver_name == "somp" else []),
        f"{settings.samples} training pixels a class, seed {settings.seed}",
        *(["plane shifts set by hand"] if settings.shifts else []),
        "the papers' pipeline" if settings.paper else "tidied" if settings.tidy else "not tidied",
    ]
    return "; ".join(parts) + "."


def _settings_table(settings: dict[str, list[str]]) -> Flowable:
    rows = [["All" if len(settings) == 1 else ", ".join(names), text] for text, names in settings.items()]
    return pdf.table(["Cells", "Analysed with"], rows, [0.2, 0.8])

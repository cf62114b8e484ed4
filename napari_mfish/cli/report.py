"""`napari-mfish report`."""

from pathlib import Path
from typing import Annotated

import typer

from napari_mfish.cli.terminal import progress_bar
from napari_mfish.errors import InputError


def report(
    results: Annotated[
        list[Path], typer.Argument(help="The result folders of one case, or folders of them.")
    ],
    out: Annotated[Path, typer.Option(help="The PDF file to write.")],
    title: Annotated[str, typer.Option(help="The case's name. The file's if left out.")] = "",
) -> None:
    """Write a case's report, and print its karyotype."""
    from napari_mfish.io.cases import case_of, list_cells
    from napari_mfish.io.report import write_report

    if out.suffix.lower() != ".pdf":
        raise InputError(f"{out}: the report's name must end in .pdf.")
    with progress_bar() as progress:
        cells, messages = list_cells(results, progress)
        # A report that left a cell out would give another karyotype.
        if messages or not any(cell.summary for cell in cells):
            raise InputError("\n".join(messages) or f"There is no result in {', '.join(map(str, results))}.")
        write_report(cells, out, title=title, progress=progress)
    case = case_of(cells)
    typer.echo(case.iscn)
    if case.warning:
        typer.echo(case.warning, err=True)

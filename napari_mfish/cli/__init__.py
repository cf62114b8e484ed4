"""The `napari-mfish` command. Heavy modules are imported inside the commands, so that help comes at once."""

import io
import logging
import sys

import typer
from typer.main import get_group

from napari_mfish.cli import embryo
from napari_mfish.cli.classify import classify
from napari_mfish.cli.compare import compare
from napari_mfish.cli.report import report
from napari_mfish.cli.view import view
from napari_mfish.errors import InputError

app = typer.Typer(
    help="Karyotype M-FISH spreads, and annotate fly embryos. With no command, opens the viewer.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(view)
app.command()(classify)
app.command()(report)
app.command()(compare)
app.add_typer(embryo.app, name="embryo")


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or arguments[0] not in (*get_group(app).commands, "--help"):
        arguments = ["view", *arguments]
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name in any script must print on any console
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # a damaged file gets our own message
    try:
        app(arguments, prog_name="napari-mfish")
    except (InputError, OSError) as error:
        typer.echo(error, err=True)
        sys.exit(1)

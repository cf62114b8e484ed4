"""Options that several commands have."""

from typing import Annotated

import typer

NAME_THE_CHANNELS = (
    "Name the channels in their stored order, as in --channels DAPI,Aqua,Green,Gold,Red,FarRed."
)

Channels = Annotated[
    str, typer.Option(help="The channels in their stored order, such as DAPI,FITC,Cy3. A - leaves one out.")
]
Samples = Annotated[int, typer.Option(min=1, help="Training pixels for each class.")]
Prune = Annotated[bool, typer.Option(help="Prune the training pixels of the papers' solvers.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Cores to use. All if left out.")]
Scheduler = Annotated[
    str | None, typer.Option(help="The address of a Dask cluster whose workers see the same files.")
]


def channel_names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",")) if text.strip() else ()

"""What the commands show while they work."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from napari_mfish.runtime import Progress

_LOG_EVERY = 10  # seconds


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """With the time left. Where the output goes to a file, that is a line now and then."""
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeRemainingColumn
    from rich.progress import Progress as Bar

    console, logged = Console(stderr=True), time.monotonic()
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn(), "left"
    options = {
        "transient": True,
        "disable": not console.is_terminal,
        "redirect_stdout": Console().is_terminal,
    }
    with Bar(*columns, console=console, **options) as bar:  # type: ignore[arg-type]
        task = bar.add_task("", total=1)

        def show(share: float, step: str) -> None:
            nonlocal logged
            bar.update(task, completed=share, description=step)
            if (
                bar.disable
                and time.monotonic() - logged > _LOG_EVERY
                and (left := bar.tasks[0].time_remaining)
            ):
                logged = time.monotonic()
                console.out(f"{step}, {timedelta(seconds=left)} left", highlight=False)

        yield show

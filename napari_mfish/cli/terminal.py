"""What the commands show while they work."""

from collections.abc import Iterator
from contextlib import contextmanager

from napari_mfish.runtime import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, step: bar.update(task, completed=share, description=step)

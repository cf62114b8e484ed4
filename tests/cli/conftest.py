import pytest

from napari_mfish.cli import main


@pytest.fixture
def run():
    """`run(*arguments)` gives the command's exit status."""

    def command(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, arguments)))
        return exit.value.code

    return command

"""The names that a person has given to channels, kept for the next file from the same microscope."""

import json
from contextlib import suppress
from dataclasses import replace

from napari_mfish.errors import InputError
from napari_mfish.io.formats import open_scenes
from napari_mfish.io.homes import data_folder
from napari_mfish.saving import replacing_file
from napari_mfish.spread.source import Source

_FILE = "channels.json"


def with_remembered_channels(source: Source) -> Source:
    if answers := _answers():
        with suppress(InputError):  # it is named when the spread is read
            return replace(source, channels=tuple(answers.get(_kind_of(source), source.channels)))
    return source


def remember_channels(source: Source) -> None:
    with replacing_file(data_folder() / _FILE) as draft:
        draft.write_text(json.dumps(_answers() | {_kind_of(source): source.channels}, indent=1))


def _answers() -> dict[str, list[str]]:
    try:
        return dict(json.loads((data_folder() / _FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _kind_of(source: Source) -> str:
    """Files of one format and size whose channels have the same names, or none, are of one kind."""
    with open_scenes(source.files[0], one_channel=bool(source.planes)) as scenes:
        scene = scenes[source.scene]
        names = dict.fromkeys(source.planes) or scene.channels
        return f"{source.files[0].suffix.lower()} {scene.stack.shape}: {'|'.join(names)}"

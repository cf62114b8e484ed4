"""Fetching real samples into the user's cache folder."""

from pathlib import Path

import pooch

from napari_mfish.errors import InputError


def download(base_url: str, checksums: dict[str, str], *, folder: str) -> list[Path]:
    """The files named in `checksums`, fetched once from under `base_url` and checked by SHA-256."""
    store = pooch.create(
        pooch.os_cache("napari-mfish"), base_url, registry=checksums, env="NAPARI_MFISH_CACHE"
    )
    store.path = store.abspath / folder
    files = []
    for name in checksums:
        try:
            files.append(Path(store.fetch(name)))
        except PermissionError as error:
            raise InputError(f"Could not keep {name}: {store.path} is not writable.") from error
        except OSError as error:
            raise InputError(
                f"Could not download {name}. This sample needs an internet connection; "
                "the simulated one works without."
            ) from error
        except ValueError as error:
            raise InputError(f"The download of {name} arrived damaged. Try again.") from error
    return files

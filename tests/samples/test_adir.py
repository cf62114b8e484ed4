import hashlib
import shutil
import socket

import pytest

from napari_mfish.errors import InputError
from napari_mfish.samples import adir
from napari_mfish.samples.adir import ADIR_SPREADS, NOTICE, fetch_adir

KEY = ADIR_SPREADS[0].key
LISTED = [line.split()[1] for line in adir.CHECKSUMS.read_text().splitlines()]


@pytest.fixture
def mirror(tmp_path, local_server, monkeypatch):
    """A served folder of stand-ins for the database's files, each holding its own name."""
    folder = tmp_path / "mirror"
    for name in LISTED:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    checksums = tmp_path / "checksums"
    checksums.write_text("".join(f"{hashlib.sha256(name.encode()).hexdigest()}  {name}\n" for name in LISTED))
    monkeypatch.setattr(adir, "CHECKSUMS", checksums)
    monkeypatch.setattr(adir, "BASE_URL", local_server(folder))
    return folder


@pytest.mark.usefixtures("mirror")
@pytest.mark.parametrize("key", [spread.key for spread in ADIR_SPREADS])
def test_a_spread_comes_with_five_paints_its_truth_and_the_licence(key):
    dapi = fetch_adir(key)

    assert dapi.read_text().endswith(f"/{key}D.tif")
    assert len(list(dapi.parent.glob("*.tif"))) == len(list(dapi.parent.glob(f"{key}?.tif"))) == 7
    assert dapi.with_name(f"{key}K.tif").exists()
    assert dapi.with_name("README.TXT").read_text() == "README.TXT"


def test_a_spread_is_downloaded_once(mirror):
    first = fetch_adir(KEY)
    shutil.rmtree(mirror)

    assert fetch_adir(KEY) == first


def test_a_damaged_file_is_refused_and_a_second_try_completes_the_spread(mirror):
    plane = next(mirror.glob(f"*/{KEY}G.tif"))
    intact = plane.read_text()
    plane.write_text("cut short")
    with pytest.raises(InputError, match=f"{plane.name} arrived damaged"):
        fetch_adir(KEY)

    plane.write_text(intact)
    assert fetch_adir(KEY).with_name(plane.name).read_text() == intact


@pytest.mark.usefixtures("mirror")
def test_no_network_is_said_plainly(monkeypatch):
    # Bound but not listening, so the port is ours and refuses connections.
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setattr(adir, "BASE_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/")
        with pytest.raises(InputError, match="needs an internet connection"):
            fetch_adir(KEY)


@pytest.mark.usefixtures("mirror")
def test_an_unknown_sample_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match=f"no sample 'V9999XY'.*{KEY}"):
        fetch_adir("V9999XY")


def test_the_checksums_and_the_notice_are_those_of_the_database(real_data, local_server, monkeypatch):
    monkeypatch.setattr(adir, "BASE_URL", local_server(real_data / "adir"))

    for spread in ADIR_SPREADS:
        dapi = fetch_adir(spread.key)
        assert dapi.read_bytes() == (real_data / "adir" / dapi.parent.name / dapi.name).read_bytes()
    assert dapi.with_name("README.TXT").read_text("latin-1").splitlines()[0] in NOTICE

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest
import tifffile
from distributed import LocalCluster

from napari_mfish import read_result
from napari_mfish.tables import read_table
from napari_mfish.workers import Workers

CELLS = 10
posix = pytest.mark.skipif(os.name != "posix", reason="needs process groups")


@pytest.fixture
def slide(sample, save_planes, tmp_path):
    save_planes(sample, tmp_path / "in" / "0")
    for copy in range(1, CELLS):
        shutil.copytree(tmp_path / "in" / "0", tmp_path / "in" / str(copy))
    return tmp_path / "in"


def statuses(out):
    return [row.cells["status"] for row in read_table(out / "summary.csv", required=["status"]).rows]


def whole_results(out):
    """When each was written. It fails if any cannot be reopened."""
    folders = list(out.glob("[!.]*/"))
    assert all(read_result(folder).iscn == "46,XY,t(9;22)" for folder in folders)
    return {folder.name: (folder / "result.json").stat().st_mtime_ns for folder in folders}


@posix
@pytest.mark.parametrize("stop", ["Ctrl-C", "kill -9"])
def test_a_stopped_batch_leaves_whole_results_and_is_completed(run, slide, tmp_path, stop):
    arguments = ["classify", str(slide), "--out", str(out := tmp_path / "out"), "--jobs", "2"]
    command = [sys.executable, "-c", "from napari_mfish.cli import main; main()", *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as batch:
        batch.stdout.readline()
        workers = psutil.Process(batch.pid).children()
        os.killpg(batch.pid, signal.SIGINT) if stop == "Ctrl-C" else batch.kill()
        batch.wait(60)
        _, complaints = batch.communicate(timeout=60)  # ends only when the workers have too
    assert workers
    assert batch.returncode
    assert "Traceback" not in complaints
    assert stop != "Ctrl-C" or "Run it again" in complaints
    before = whole_results(out)
    assert 0 < len(before) < CELLS
    assert run(*arguments) == 0
    assert before.items() < whole_results(out).items()
    assert statuses(out).count("analysed earlier") == len(before)
    assert len(list(out.iterdir())) == CELLS + 1


def test_a_full_disk_stops_the_batch_and_a_rerun_completes_it(run, slide, tmp_path, monkeypatch, capsys):
    for copy in range(3, CELLS):
        shutil.rmtree(slide / str(copy))
    out = tmp_path / "out"
    write, room = tifffile.imwrite, iter(range(10))

    def filling(*arguments, **options):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(tifffile, "imwrite", filling)
        assert run("classify", slide, "--out", out) == 1
    assert "No space left" in capsys.readouterr().err
    assert sorted(path.name for path in out.iterdir()) == ["cell", "summary.csv"]
    assert statuses(out) == ["analysed", "failed", "not reached"]
    assert run("classify", slide, "--out", out) == 0
    assert statuses(out) == ["analysed earlier", "analysed", "analysed"]


def test_a_changed_image_or_setting_is_analysed_again(run, sample, save_planes, tmp_path):
    dapi, out = save_planes(sample, tmp_path / "in"), tmp_path / "out"
    run("classify", dapi, "--out", out)
    for options, status in ((["--seed", 1], "analysed"), (["--seed", 1], "analysed earlier")):
        run("classify", dapi, "--out", out, *options)
        assert statuses(out) == [status]
    tifffile.imwrite(dapi, sample.spread.dapi // 2)
    run("classify", dapi, "--out", out, "--seed", 1)
    assert statuses(out) == ["analysed"]
    assert [folder.name for folder in out.glob("*/")] == ["cell"]


def test_unnamed_channels_that_fit_no_kit_name_the_option(run, sample, tmp_path, capsys):
    stack = np.stack([sample.spread.dapi, *sample.spread.paints[::-1]])
    options = {"resolution": (1e5, 1e5), "resolutionunit": "CENTIMETER"}
    tifffile.imwrite(path := tmp_path / "cell.tif", stack, **options)
    out = tmp_path / "out"
    assert run("classify", path, "--out", out) == 1
    assert "--channels" in capsys.readouterr().err
    assert not out.exists()
    assert run("classify", path, "--out", out, "--channels", "dapi, far red, red, gold, green, aqua") == 0
    assert read_result(out / "cell").spread.fluors == sample.spread.fluors
    first = read_table(out / "cell" / "chromosomes.csv", required=["length_um"]).rows[0].cells
    assert float(first["length_um"]) == pytest.approx(0.1 * float(first["length_px"]), abs=0.02)


def test_a_cluster_finishes_the_batch_though_a_worker_is_killed(run, slide, tmp_path):
    out = tmp_path / "out"
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        victim = cluster.workers[0].pid

        def kill_midway():
            deadline = time.monotonic() + 120
            while len(list(out.glob("*/result.json"))) < 2 and time.monotonic() < deadline:
                time.sleep(0.05)
            psutil.Process(victim).kill()

        (killer := threading.Thread(target=kill_midway)).start()
        assert run("classify", slide, "--out", out, "--scheduler", cluster.scheduler_address) == 0
        killer.join()
        assert not psutil.pid_exists(victim)
    assert len(whole_results(out)) == CELLS == len(list(out.iterdir())) - 1
    assert len({json.loads(file.read_text())["sources"][0] for file in out.glob("*/result.json")}) == CELLS


def test_a_task_that_kills_its_process_is_named_and_the_rest_are_done():
    def work(number):
        return os._exit(1) if number == 3 else number

    assert sorted(Workers(2).run(work, range(1, 9), lambda number: -number)) == [-3, 1, 2, 4, 5, 6, 7, 8]


def test_it_works_with_nowhere_to_write_but_the_results(sample, save_planes, tmp_path):
    """A file stands where each folder would have to be made, which stops root too."""
    (wall := tmp_path / "wall").touch()
    places = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "NUMBA_CACHE_DIR")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NAPARI_MFISH")}
    environment |= dict.fromkeys(places, str(wall / "home"))
    environment["NUMBA_CACHE_LOCATOR_CLASSES"] = "UserProvidedCacheLocator,UserWideCacheLocator"
    arguments = ["classify", str(save_planes(sample, tmp_path)), "--out", str(tmp_path / "out")]
    command = [sys.executable, "-B", "-c", "from napari_mfish.cli import main; main()", *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout[:19]) == (0, "cell: 46,XY,t(9;22)"), done.stderr

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st

from napari_mfish import InputError, Settings, analyse, read_result, read_spread, write_result
from napari_mfish.io.cases import list_cells
from napari_mfish.io.open_cell import OpenCell
from napari_mfish.io.record import record_of, shapes_of
from napari_mfish.io.results import read_summary
from napari_mfish.review import classes, outlines, queue, strokes
from napari_mfish.review.history import History


def everything(result):
    images = (
        result.labels,
        result.confidence,
        result.mask,
        result.training,
        result.readings.planes,
        result.spread.paints,
    )
    doubts = [(doubt.text, doubt.confidence) for doubt in queue.doubts_of(result)]
    told = json.dumps([record_of(result, Path()), shapes_of(result)])
    return told, doubts, [image.tobytes() for image in images]


def random_correction(result, rng):
    one, other = (
        result.chromosomes[index] for index in rng.choice(len(result.chromosomes), 2, replace=False)
    )
    label, (start, stop) = int(rng.integers(1, 25)), sorted(rng.random(2).tolist())
    point = one.point_at(start)
    line = point + rng.normal(0, 18, (3, 2)) * [[1], [0.1], [1]]

    def painted(value):
        labels, (y, x), size = result.labels.copy(), point.astype(int), rng.integers(1, 14)
        labels[max(y - size, 0) : y + size, max(x - size, 0) : x + size] = value
        new = strokes.repaint(result, labels)
        assert value == 255 or np.array_equal(new.labels, labels)
        return new

    def answered(answer):
        doubts = queue.doubts_of(result)
        return answer(result, doubts[rng.integers(len(doubts))]) if doubts else result

    corrections = [
        lambda: classes.reassign(result, one, label),
        lambda: classes.reassign(result, one, label, start, stop),
        lambda: classes.move_to_class(result, one, label),
        lambda: classes.flip(result, one),
        lambda: classes.set_centromeres(result, one, (start, stop)[: rng.integers(3)]),
        lambda: classes.set_mark(result, one, str(rng.choice(list(classes.MARKS))), bool(rng.integers(2))),
        lambda: classes.delete(result, one),
        lambda: outlines.split(result, line),
        lambda: outlines.join(result, [one, other]),
        lambda: outlines.trace(result, line),
        lambda: outlines.add(result, line[0]),
        *(lambda value=value: painted(value) for value in (0, label, one.label, 255)),
        *(lambda answer=answer: answered(answer) for answer in (queue.accept, queue.reject)),
        lambda: result.with_review(typed_iscn="46,XY,t(9;22)(q34;q11)", reviewed=bool(rng.integers(2))),
    ]
    with suppress(InputError):
        return corrections[rng.integers(len(corrections))]()
    return result


@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_random_corrections_undos_saves_and_reopenings_make_no_difference(
    sample_result, tmp_path_factory, seed
):
    """One history is never saved. The other goes through the disk, and must come out the same."""
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("result")
    kept, travelled, states = History(sample_result), sample_result, [everything(sample_result)]
    for _ in range(12):
        step = int(rng.integers(2**32))
        kept.do(random_correction(kept.current, np.random.default_rng(step)))
        travelled = random_correction(travelled, np.random.default_rng(step))
        states.append(everything(kept.current))
        if rng.random() < 0.3:
            kept.undo()
            assert everything(kept.current) == states[-2]
            kept.redo()
        if rng.random() < 0.25:
            write_result(travelled, folder)
            travelled = read_result(folder)
            assert np.array_equal(tifffile.imread(folder / "labels.tif"), travelled.labels)
            assert read_summary(folder).cell.karyotype == travelled.cell.karyotype
        assert everything(travelled) == everything(kept.current) == states[-1]
    for state in states[-2::-1]:
        kept.undo()
        assert everything(kept.current) == state


@pytest.fixture
def stored(sample, sample_result, save_planes, tmp_path):
    """A result folder beside its images, and the result."""
    result = replace(sample_result, spread=read_spread(save_planes(sample, tmp_path / "lab" / "images")))
    write_result(result, folder := tmp_path / "lab" / "out" / "cell")
    return folder, result


def test_a_result_without_tidying_reopens(sample, tmp_path):
    result = analyse(sample.spread, Settings(paper=True))
    labels = result.labels.copy()
    labels[200:210] = 0
    write_result(result := strokes.repaint(result, labels), tmp_path / "cell")
    assert everything(read_result(tmp_path / "cell")) == everything(result)
    assert np.array_equal(result.labels, labels)


def test_it_reopens_after_a_move_and_names_what_is_missing(stored, tmp_path):
    moved = shutil.move(tmp_path / "lab", tmp_path / "Ärchiv")
    assert np.array_equal(read_result(moved / "out" / "cell").labels, stored[1].labels)
    images = shutil.move(moved / "images", tmp_path / "elsewhere")
    with pytest.raises(InputError, match=r"cellD\.tif is no longer there"):
        read_result(moved / "out" / "cell")
    (cell,), _ = list_cells([moved, images])
    assert cell.read().iscn == stored[1].iscn
    (moved / "out" / "cell" / "shapes.json").write_text("{")
    with pytest.raises(InputError, match=r"shapes\.json: the file is damaged"):
        cell.read()


def test_a_failure_at_any_step_of_a_save_leaves_the_old_result_or_the_new(stored, monkeypatch):
    folder, old = stored
    new = classes.delete(old, old.chromosomes[0])
    outcomes = set()
    for allowed in (0, 5, *range(12, 32, 2)):
        left = iter(range(allowed))

        def failing(real, left=left):
            def call(*arguments):
                if next(left, None) is None:
                    raise OSError(errno.ENOSPC, "No space left on device")
                return real(*arguments)

            return call

        write_result(old, folder)
        with monkeypatch.context() as patch, suppress(OSError):
            for name in ("fsync", "rename", "replace"):
                patch.setattr(os, name, failing(getattr(os, name)))
            write_result(new, folder)
        outcomes.add([everything(old), everything(new)].index(everything(read_result(folder))))
    assert outcomes == {0, 1}


def test_a_killed_process_leaves_a_whole_result(stored):
    folder, _ = stored
    script = f"""
from pathlib import Path
from napari_mfish import read_result, write_result
from napari_mfish.review.classes import delete
result = read_result({str(folder)!r})
for done in range(1, 40):
    write_result(result := delete(result, result.chromosomes[0]), Path({str(folder)!r}))
    print(done, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(0.25)
        process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
        done = 1 + len(process.stdout.readlines())
    result = read_result(folder)
    assert len(result.review.corrections) == 46 - len(result.chromosomes) in (done, done + 1)
    write_result(result, folder)
    assert not list(folder.glob(".*"))


def opened(path):
    (listed,), _ = list_cells([path])
    (cell := OpenCell(listed)).load()
    return cell


def test_two_people_on_one_result_both_keep_their_work(stored):
    first, second = opened(stored[0]), opened(stored[0])
    for cell, notes in ((first, "mine"), (second, "theirs")):
        cell.history.set_notes(notes)
        message = cell.save()
    assert "Someone else" in message
    assert [read_result(cell.folder).review.notes for cell in (first, second)] == ["mine", "theirs"]


def test_work_on_a_read_only_result_is_kept_elsewhere_and_found_again(stored, monkeypatch):
    folder, make_folder = stored[0], os.mkdir

    def refuse(path, *arguments):
        if Path(path).parent == folder:
            raise OSError(errno.EROFS, "Read-only file system")
        make_folder(path, *arguments)

    monkeypatch.setattr(os, "mkdir", refuse)
    cell = opened(folder)
    cell.history.set_notes("mine")
    assert "Read-only" in cell.save()
    assert opened(folder).result.review.notes == "mine"

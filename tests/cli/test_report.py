import shutil
from dataclasses import replace

from pypdf import PdfReader

from napari_mfish import read_result, write_result

NAMES = "Žďár Łódź", "Ωμέγα", "Клетка <b>&1"


def test_the_report_has_the_case_as_searchable_text(run, sample_result, tmp_path, capsys):
    reviews = (
        {"reviewed": True, "typed_iscn": "46,XY,t(9;22)(q34;q11)"},
        {"notes": "<i>Őssejt</i>"},
        {"excluded": True},
    )
    for place, (name, review) in enumerate(zip(NAMES, reviews, strict=True)):
        result = replace(sample_result, spread=replace(sample_result.spread, name=name)).with_review(**review)
        write_result(result, tmp_path / "out" / str(place))
    shutil.copytree(tmp_path / "out" / "1", tmp_path / "out" / "a copy, which is no second cell")
    assert run("report", tmp_path / "out", "--out", tmp_path / "case.pdf") == 0
    assert capsys.readouterr().out == "46,XY,t(9;22)(q34;q11)[2]\n"
    pages = PdfReader(tmp_path / "case.pdf").pages
    text = "\n".join(page.extract_text() for page in pages)
    for words in (*NAMES, "<i>Őssejt</i>", "(q34;q11)[2]", "reviewed 1 of them", "Excluded", "Kit Vysis"):
        assert words in text
    assert text.count("research use") == 1
    assert [len(page.images) > 10 for page in pages] == [False, True, True, True]

    (tmp_path / "out" / "0" / "result.json").write_text("")
    assert run("report", tmp_path / "out", "--out", tmp_path / "other.pdf") == 1
    assert "result.json: the file is damaged" in capsys.readouterr().err
    assert not (tmp_path / "other.pdf").exists()


def test_classify_keeps_a_reviewed_result_unless_asked(run, sample, save_planes, tmp_path, capsys):
    command, folder = (
        ("classify", save_planes(sample, tmp_path), "--out", tmp_path / "out"),
        tmp_path / "out" / "cell",
    )
    run(*command)
    write_result(read_result(folder).with_review(reviewed=True), folder)
    assert run(*command, "--seed", 1) == 0
    assert "--overwrite" in capsys.readouterr().out
    assert read_result(folder).review.reviewed
    run(*command, "--overwrite")
    assert not read_result(folder).review.reviewed
    assert list((tmp_path / "out").glob("*/")) == [folder]

import re
import shlex
from pathlib import Path

from napari_mfish.samples.embryo import simulate_collection

ROOT = Path(__file__).parents[1]


def test_the_api_pages_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text("utf-8"), re.DOTALL)
    assert len(examples) == 5
    exec("\n".join(examples), {})
    assert (tmp_path / "case.pdf").exists()


def test_the_readmes_commands_run(run, sample, save_planes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_planes(sample, tmp_path / "SPREADS")
    simulate_collection(tmp_path / "EMBRYOS", 3)
    commands = re.findall(
        r"^napari-mfish (.* --out (\S+))", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE
    )
    assert len(commands) == 4
    for arguments, out in commands:
        assert run(*shlex.split(arguments)) == 0
        assert (tmp_path / out).exists()


def test_links_between_the_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        page.parent / to
        for page in pages
        for to in re.findall(r"]\((?!http)([^)#\s]+)[)#]", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [link for link in links if not link.exists()] == []

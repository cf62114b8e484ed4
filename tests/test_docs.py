import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_api_pages_examples_run():
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text("utf-8"), re.DOTALL)
    assert len(examples) == 3
    exec("\n".join(examples), {})


def test_links_between_the_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        page.parent / to
        for page in pages
        for to in re.findall(r"]\((?!http)([^)#\s]+)[)#]", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [link for link in links if not link.exists()] == []

"""The look of a PDF page. Text that is given here is never read as markup."""

import io
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import matplotlib
from PIL import Image as Bitmap
from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Flowable, Image, Paragraph, SimpleDocTemplate, Table

from napari_mfish.saving import replacing_file
from napari_mfish.spread.palette import Picture

# DejaVu comes with matplotlib, and has the Latin, Greek, Cyrillic, Armenian and Georgian letters.
_PLAIN, _BOLD = "DejaVuSans", "DejaVuSans-Bold"
for _font in (_PLAIN, _BOLD):
    registerFont(TTFont(_font, Path(matplotlib.get_data_path(), "fonts", "ttf", f"{_font}.ttf")))
rl_config.useA85 = 0  # it only makes pictures larger and slower to write

BODY = ParagraphStyle("body", fontName=_PLAIN, fontSize=9, leading=12, spaceBefore=3)
TITLE = ParagraphStyle("title", BODY, fontName=_BOLD, fontSize=17, leading=22)
HEADING = ParagraphStyle(
    "heading", BODY, fontName=_BOLD, fontSize=12, leading=16, spaceBefore=12, spaceAfter=3
)
KARYOTYPE = ParagraphStyle("karyotype", BODY, fontSize=13, leading=17)
WARNING = ParagraphStyle("warning", BODY, textColor="#a04000")
_CELL = ParagraphStyle("cell", BODY, fontSize=8, leading=10.5)
_HEAD = ParagraphStyle("head", _CELL, fontName=_BOLD)
_CAPTION = ParagraphStyle("caption", _CELL, fontSize=6, leading=7.5, alignment=1)
_MARGIN, _WIDTH = 16 * mm, 174 * mm
_MOST_PIXELS = 1800


def text(words: str, style: ParagraphStyle = BODY) -> Paragraph:
    words = re.sub(r"\S{41,}", _broken, unicodedata.normalize("NFC", words))
    return Paragraph(escape(words).replace("\n", "<br/>"), style)


def _broken(word: re.Match[str]) -> str:
    """A long karyotype has no spaces, and should wrap between its terms."""
    return re.sub(r"(.{1,39}[,/])(?=.)", r"\1 ", word[0])


def table(header: Sequence[str], rows: Sequence[Sequence[str]], shares: Sequence[float]) -> Table:
    cells = [[text(word, _HEAD) for word in header], *([text(word, _CELL) for word in row] for row in rows)]
    style = [
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LINEBELOW", (0, 0), (-1, 0), 0.8, "black"),
        ("LINEBELOW", (0, 1), (-1, -1), 0.25, "#b0b0b0"),
        ("TOPPADDING", (0, 0), (-1, -1), 2),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 2),
    ]
    return Table(cells, [share * _WIDTH for share in shares], style=style, repeatRows=1, splitInRow=1)


def picture(pixels: Picture, width: float, height: float) -> Image:
    """As large as fits into `width` by `height` millimetres."""
    bitmap, stored = Bitmap.fromarray(pixels), io.BytesIO()
    bitmap.thumbnail((_MOST_PIXELS, _MOST_PIXELS))
    bitmap.save(stored, "JPEG", quality=93, subsampling=0)
    zoom = min(width / bitmap.width, height / bitmap.height) * mm
    return Image(stored, bitmap.width * zoom, bitmap.height * zoom)


def side_by_side(things: Sequence[Any], captions: Sequence[str], *, each: float | None = None) -> Table:
    """In columns of `each` millimetres, or sharing the page's width."""
    rows = [list(things), [text(caption, _CAPTION) for caption in captions]] if captions else [list(things)]
    style: list[tuple[Any, ...]] = [
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("ALIGN", (0, 0), (-1, -1), "CENTER" if captions else "LEFT"),
        *((f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "BOTTOM")),
    ]
    return Table(
        rows, [each * mm if each else _WIDTH / len(things)] * len(things), style=style, hAlign="LEFT"
    )


def write(content: list[Flowable], path: Path, title: str) -> None:
    def foot(canvas: Any, document: Any) -> None:
        canvas.setFont(_PLAIN, 7)
        canvas.drawString(_MARGIN + 6, 9 * mm, unicodedata.normalize("NFC", title)[:110])
        canvas.drawRightString(A4[0] - _MARGIN - 6, 9 * mm, f"Page {document.page}")

    margins = {f"{side}Margin": _MARGIN for side in ("left", "right", "top", "bottom")}
    with replacing_file(path) as draft:
        document = SimpleDocTemplate(str(draft), pagesize=A4, title=title, author="", **margins)
        document.build(content, onFirstPage=foot, onLaterPages=foot)

"""BDGP's six stage ranges, the exact stages, and how people spell them."""

import re

from napari_mfish.errors import InputError

RANGES = ("1-3", "4-6", "7-8", "9-10", "11-12", "13-16")
STAGES = tuple(range(3, 18))  # 3 stands for 1-3, and 17 falls in 13-16
_LAST_STAGES = (3, 6, 8, 10, 12, 17)
_PREFIX = re.compile(r"^['=\" ]*(stages?|st\.?)?\s*|[\" ]+$")
_DATE = re.compile(
    r"\d{1,2}[-. /]*[^\W\d_]{3,9}\.?([-. /]*\d{2,4})?|[^\W\d_]{3,9}\.?[-. /]*\d{1,2}(,? \d{4})?"
    r"|\d{1,4}[-./]\d{1,2}[-./]\d{1,4}.*|\d{1,2}/\d{1,2}|[34]\d{4}|\d{1,2}月\d{1,2}日"
)


def range_of(stage: int) -> str:
    return next(name for name, last in zip(RANGES, _LAST_STAGES, strict=True) if stage <= last)


def parse_range(text: str) -> str:
    """The range in `4-6`, `stage 4–6`, `4 to 6` or `4_6`."""
    bare = _PREFIX.sub("", text.casefold())
    spelled = re.sub(r"\s*(to|[-_\u2010-\u2015\u2212])\s*", "-", bare).replace("13-17", "13-16")
    if spelled in RANGES:
        return spelled
    if _DATE.fullmatch(bare):
        raise InputError(
            f"the stage range '{text}' looks like a date: a spreadsheet has probably converted it. "
            "Type ranges as 'stage 4-6', or format the column as text"
        )
    raise InputError(f"'{text}' is not a stage range. The ranges are {', '.join(RANGES)}")


def parse_stage(text: str) -> int:
    """The exact stage in `11`, `11.0` or `stage 11`."""
    number = re.fullmatch(r"(\d{1,2})([.,]0*)?", _PREFIX.sub("", text.casefold()))
    if not number or not 1 <= int(number[1]) <= STAGES[-1]:
        raise InputError(f"'{text}' is not a stage from 1 to {STAGES[-1]}")
    return max(int(number[1]), STAGES[0])

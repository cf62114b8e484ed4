"""Plain words for people."""


def counted(count: int, noun: str) -> str:
    """As in "1 cell" and "2 cells"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def numbered(name: str, number: int) -> str:
    """Among namesakes, as in "cell" and "cell (2)"."""
    return name if number == 1 else f"{name} ({number})"

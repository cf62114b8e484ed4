"""Plain words for people."""


def counted(count: int, noun: str) -> str:
    """As in "1 cell" and "2 cells"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"

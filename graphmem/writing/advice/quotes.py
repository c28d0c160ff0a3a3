"""Compares pieces of one turn."""


def overlap(one: str, other: str) -> bool:
    """Whether one quote holds the other.

    >>> overlap("I keep bees.", "keep bees"), overlap("I keep bees", "")
    (True, False)
    """
    one, other = (text.rstrip(".!。！") for text in (one, other))
    return bool(one and other) and (one in other or other in one)

"""Counting in bounded memory."""

from collections import Counter
from typing import Any


def forget_rarest(counts: Counter[Any], most_keys: int) -> None:
    """Past `most_keys`, keep the commoner half, so that this seldom has work. What is common soon comes again."""
    if len(counts) > most_keys:
        kept = counts.most_common(most_keys // 2)
        counts.clear()
        counts.update(dict(kept))

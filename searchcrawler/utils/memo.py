"""Remembers the results of a pure function of one long text."""

import threading
from collections.abc import Callable, Sized
from typing import TypeVar

from cachetools import LRUCache

_Text = TypeVar("_Text", bound=Sized)
_Result = TypeVar("_Result")
_SMALLEST = 2_000  # a shorter text is quick to work on again


def memoized(function: Callable[[_Text], _Result], total_length: int) -> Callable[[_Text], _Result]:
    """The latest texts are kept, up to this length in all. As the text is the key, no result can be stale."""
    kept = LRUCache[_Text, tuple[_Result, int]](total_length, getsizeof=lambda entry: entry[1])
    lock = threading.Lock()

    def remembering(text: _Text) -> _Result:
        if not _SMALLEST <= len(text) <= total_length:
            return function(text)
        with lock:
            entry = kept.get(text)
        if entry is None:
            entry = function(text), len(text)
            with lock:
                kept[text] = entry
        return entry[0]

    return remembering

"""Which way a text runs. HTML's `dir="auto"` goes by the first letter, which is often a Latin name's."""

from typing import Literal
from unicodedata import bidirectional

_RIGHT_TO_LEFT = frozenset({"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"})
# Of the words. A right-to-left page quotes Latin names and commands, and may leave whole passages untranslated.
_LEAST_SHARE, _LEAST_SHARE_IN_SUCH_A_LANGUAGE = 0.5, 0.15


def direction_of(text: str, lang: str = "") -> Literal["ltr", "rtl"]:
    """By its words and its page's language. A text without letters runs as that language does."""
    expected = lang.partition("-")[0] in _RIGHT_TO_LEFT
    if text.isascii() and not expected:
        return "ltr"
    words = [set(map(bidirectional, word)) & {"L", "R", "AL"} for word in text.split()]
    votes = [word != {"L"} for word in words if word] or [expected]
    least = _LEAST_SHARE_IN_SUCH_A_LANGUAGE if expected else _LEAST_SHARE
    return "rtl" if sum(votes) >= least * len(votes) else "ltr"

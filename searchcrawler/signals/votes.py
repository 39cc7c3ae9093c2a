"""What links are worth. A site has little more than one vote, however many of its pages link."""

from collections.abc import Iterable
from math import log

from searchcrawler.index.document import MAX_POPULARITY
from searchcrawler.index.interface import Signals

MAX_TEXTS = 1_000  # for one page, the most voted first
_MAX_REPEATS = 8  # BM25 gives next to nothing for more
_EXTRA_VOTES_FOR_HALF_POPULARITY = 2


def votes_of_a_site(linking_pages: int) -> float:
    """1 for one page, 1.6 for ten, 2.7 for a menu on a thousand."""
    return 1 + log(linking_pages) / 4


def signals_from(tallies: Iterable[tuple[str | None, bool, float]]) -> Signals:
    """From each link text's votes, where None stands for links with any text.

    Both signals are coarse, so that a few new links seldom make a page be indexed again.
    """
    anchors: list[tuple[str, int]] = []
    menu_anchors: list[tuple[str, int]] = []
    popularity = 0
    for text, in_menu, votes in tallies:
        if text is None:
            extra = votes - 1
            popularity = 1 + round((MAX_POPULARITY - 1) * extra / (extra + _EXTRA_VOTES_FOR_HALF_POPULARITY))
        else:
            (menu_anchors if in_menu else anchors).append((text, min(_MAX_REPEATS, round(4 * votes) - 3)))
    return Signals(
        anchors=tuple(sorted(anchors)), menu_anchors=tuple(sorted(menu_anchors)), popularity=popularity
    )

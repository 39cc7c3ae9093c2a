"""Tells in one pass over a page's source which of the costlier steps it may need."""

from enum import Enum, auto

from ahocorasick_rs import BytesAhoCorasick, MatchKind


class Sign(Enum):
    TEMPLATE = auto()
    MARK = auto()
    SWITCH = auto()  # a comment that turns indexing off
    LINE_NUMBER = auto()
    FOOTNOTE = auto()
    RUBY = auto()
    NOTICE = auto()
    DATELINE = auto()
    BREADCRUMB = auto()


# A step's selectors must match nothing in a source that has none of its strings.
_STRINGS = {
    Sign.TEMPLATE: ("<template",),
    Sign.MARK: (
        "robots-nocontent", "data-pagefind", "data-elastic", "data-swiftype", "data-algolia", "data-search-exclude",
        "data-docsearch", "data-addsearch", "data-sj-", "data-nosnippet",
    ),
    Sign.SWITCH: ("noindex", "googleoff", "udmcomment", "zoomstop"),
    Sign.LINE_NUMBER: (
        "linen", "line-n", "line_n", "gutter", "user-select", '"ln', "'ln", "=ln", ' ln"', 'lin"', "hljs-ln",
        "blob-num", "lines-num", "crayon-nums",
    ),
    Sign.FOOTNOTE: ("<sup", "footnote", "noteref", "#fn", "#_ftn", "#_edn"),
    Sign.RUBY: ("<ruby",),
    Sign.NOTICE: ("cookie", "consent", "gdpr"),
    Sign.DATELINE: ("<time", "datepublished", "datemodified", "<abbr class", "dc:created"),
    Sign.BREADCRUMB: ("breadcrumb",),
}  # fmt: skip
_SIGNS = [sign for sign, strings in _STRINGS.items() for _ in strings]
_SEARCH = BytesAhoCorasick(
    [string.encode() for strings in _STRINGS.values() for string in strings],
    matchkind=MatchKind.LeftmostFirst,  # the kind that is searched with vector instructions
)


def signs_in(lowered: bytes) -> set[Sign]:
    """From the source in lower case."""
    return {_SIGNS[index] for index in {index for index, _, _ in _SEARCH.find_matches_as_indexes(lowered)}}

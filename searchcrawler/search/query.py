"""The query syntax. Any text parses: what is not an operator is searched for."""

import re
from collections.abc import Iterator

from msgspec import Struct

from searchcrawler.analysis import words

MAX_QUERY_LENGTH = 1_000  # the rest is ignored
_MAX_FILTERS = 16

# One character for another, so that offsets still fit the typed text.
_PLAIN_MARKS = str.maketrans("“”„‟«»＂：－", '""""""":-')
_ITEM = re.compile(
    r'(?P<minus>-(?=["\w]))?(?:(?P<operator>site|title|lang):(?=\S))?(?:"(?P<quoted>[^"]*)"?|(?P<bare>[^\s"]+))',
    re.IGNORECASE,
)
_NOT_AN_EXCLUSION = re.compile(r"[a-zA-Z]|\d.*")  # `ls -l`, `-40 degrees`
_SURROGATE = re.compile("[\ud800-\udfff]")


class Part(Struct, frozen=True):
    """A quoted phrase, or what was typed between two spaces."""

    text: str
    start: int  # in the typed text
    quoted: bool = False
    in_title: bool = False


class Filter(Struct, frozen=True):
    operator: str  # "site" or "lang"
    value: str
    negated: bool


class Query(Struct, frozen=True):
    text: str
    wanted: tuple[tuple[Part, ...], ...]  # each holds the alternatives that OR joined, or one part
    unwanted: tuple[Part, ...]
    filters: tuple[Filter, ...]

    @property
    def parts(self) -> Iterator[Part]:
        return (part for alternatives in self.wanted for part in alternatives)


def parse(typed: str) -> Query:
    text = _SURROGATE.sub("\ufffd", typed[:MAX_QUERY_LENGTH])
    items: list[Part] = []
    negated: list[Part] = []
    filters: list[Filter] = []
    found = list(_ITEM.finditer(text.translate(_PLAIN_MARKS)))
    is_filter = [(item["operator"] or "").lower() in ("site", "lang") for item in found] + [False]
    for number, item in enumerate(found):
        if item[0] == "OR" and is_filter[number - 1] and is_filter[number + 1]:
            continue  # filters of a kind are alternatives anyway
        quoted, operator = item["quoted"] is not None, (item["operator"] or "").lower()
        group = "quoted" if quoted else "bare"
        part = Part(item[group], item.start(group), quoted, operator == "title")
        if not part.text.strip():
            continue
        if is_filter[number]:
            filters.append(Filter(operator, part.text.strip(), bool(item["minus"])))
        elif not item["minus"]:
            items.append(part)
        elif not quoted and not operator and _NOT_AN_EXCLUSION.fullmatch(part.text):
            items.append(_with_its_minus(part))
        else:
            negated.append(part)
    has_operators = bool(filters) or any(part.in_title for part in negated)
    if negated and not has_operators and not any(words.split(words.lower(part.text)) for part in items):
        items, negated = [_with_its_minus(part) for part in negated], []
    return Query(text, _join_alternatives(items), tuple(negated), tuple(filters[:_MAX_FILTERS]))


def _with_its_minus(part: Part) -> Part:
    return part if part.quoted else Part(f"-{part.text}", part.start - 1)


def _join_alternatives(parts: list[Part]) -> tuple[tuple[Part, ...], ...]:
    groups: list[tuple[Part, ...]] = []
    joining = False
    for number, part in enumerate(parts, 1):
        if joining:
            groups[-1] += (part,)
            joining = False
        elif part == Part("OR", part.start) and groups and number < len(parts):
            joining = True
        else:
            groups.append((part,))
    return tuple(groups)

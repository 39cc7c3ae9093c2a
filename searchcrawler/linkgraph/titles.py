"""Learns a site's name from its titles, and gives each page a title that names the page."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from searchcrawler.index.groups import INDEX_FILE
from searchcrawler.linkgraph.page_lines import Naming, name_of
from searchcrawler.urls.normalize import path_of

_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»«›‹>~/]+|::?)\s+|:\s+|\s*[｜|]\s*|\s+(?=\[[^\[\]]+\]$)")
_PLACEHOLDERS = re.compile(
    r"(?:untitled|new)(?: (?:document|page))?(?: \d+)?|no title|(?:page )?title|document|index|default|loading"
)
_FEWEST = 3  # titles that show a site's name
_SHARE = 0.6  # of a host's or a folder's titles
_ALWAYS = 0.9  # of the titles with a name's outer part, for the next part to belong to the name
_MOST_PARTS = 3
_MOST_COUNTED = 200_000

_Affix = tuple[str, bool, str]  # a folder or "" for the whole host, whether it ends the title, and its text


class SiteTitles:
    """Of one host. Sites in its top folders may have names of their own."""

    def __init__(self, pages: Iterable[tuple[str, Naming]]) -> None:
        """Versions and copies of a page must come only once."""
        self._sizes: Counter[str] = Counter()
        self._affixes: Counter[_Affix] = Counter()
        self._names: Counter[str] = Counter()  # whole titles
        self._headings: Counter[str] = Counter()
        for url, naming in pages:
            self._names[naming.title] += 1
            self._headings.update(set(naming.headings))
            if self._names[naming.title] == 1 and naming.title:
                for folder in {"", _folder_of(url)}:
                    self._sizes[folder] += 1
                    self._affixes.update((folder, *affix[:2]) for affix in _affixes(naming.title))
            for counts in (self._affixes, self._names, self._headings):
                if len(counts) > _MOST_COUNTED:
                    forget_singles(counts)

    def title_of(self, url: str, naming: Naming) -> tuple[str, str]:
        """The page's title, and what its own has that names the site."""
        title, site_name = self._without_site_name(url, naming)
        heading = self.heading_of(naming)
        is_shared = self._names[naming.title] >= _FEWEST and name_of(title) not in name_of(heading)
        if self._is_front_page(url, site_name):  # it answers to the site's name
            title, site_name, is_shared = naming.title, "", False
        if heading and is_shared:
            return heading, naming.title
        return heading if heading and _is_useless(title, url, heading) else title, site_name

    def _is_front_page(self, url: str, site_name: str) -> bool:
        path = INDEX_FILE.sub("/", url[url.index("/", 8) :])
        counts = (self._affixes["", at_end, site_name] for at_end in (True, False))
        is_folders_name = bool(site_name) and max(counts) < _SHARE * self._sizes[""]
        return path == "/" or (is_folders_name and path == f"/{_folder_of(url)}/")

    def heading_of(self, naming: Naming) -> str:
        """Not a logo, nor the heading of a menu."""
        most = max(_FEWEST, self._names.total() / 10)
        return next((one for one in naming.headings if self._headings[one] < most), "")

    def _without_site_name(self, url: str, naming: Naming) -> tuple[str, str]:
        affixes = _affixes(naming.title)
        for folder in dict.fromkeys(("", _folder_of(url))):
            for at_end in (True, False):
                least, found = max(_FEWEST, _SHARE * self._sizes[folder]), None
                for _, name, rest in (affix for affix in affixes if affix[0] == at_end):
                    if (count := self._affixes[folder, at_end, name]) < least:
                        break
                    least, found = max(least, _ALWAYS * count), (rest, name)
                    if folder:  # its other parts more likely name a subject
                        break
                if found:
                    return found
        stated = name_of(naming.site_name)
        return next(
            ((rest, name) for _, name, rest in affixes if name_of(name) == stated), (naming.title, "")
        )


def forget_singles(counts: Counter[Any]) -> None:
    """Keeps counting in bounded memory. What is common soon comes again."""
    for key in [key for key, count in counts.items() if count == 1]:
        del counts[key]


def _folder_of(url: str) -> str:
    folder, slash, _ = path_of(url)[1:].partition("/")
    return folder if slash else ""


def _affixes(title: str) -> list[tuple[bool, str, str]]:
    """Whether it ends the title, its text and the rest of the title. The shortest of each end come first."""
    cuts = [(title[: cut.start()], title[cut.end() :]) for cut in _SEPARATOR.finditer(title)]
    cuts = [cut for cut in cuts if all(map(name_of, cut))]
    return [
        *((True, after, before) for before, after in cuts[::-1][:_MOST_PARTS]),
        *((False, before, after) for before, after in cuts[:_MOST_PARTS]),
    ]


def _is_useless(title: str, url: str, heading: str) -> bool:
    """A placeholder, or the page's file name or id."""
    if not name_of(title) or (
        _PLACEHOLDERS.fullmatch(name_of(title)) and name_of(title) not in name_of(heading)
    ):
        return True
    return " " not in title and title not in heading and unquote(url).endswith((f"/{title}", f"={title}"))

"""Learns a site's name from its titles, and gives each page a title that names the page."""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote

from searchcrawler.index.groups import INDEX_FILE
from searchcrawler.linkgraph.page_lines import Naming, name_of
from searchcrawler.urls.normalize import path_of
from searchcrawler.utils.counting import forget_rarest

_HAN = "\u3040-\u30ff\u3400-\u9fff"  # and kana: scripts that put no spaces around a separator
_SEPARATOR = re.compile(
    r"\s+(?:[-–—|·•»«›‹>~/@]+|::?)\s+|:\s+|\s*[｜|]\s*|\s+(?=\[[^\[\]]+\]$|\([^()]+\)$)"
    rf"|(?<=[{_HAN}])[-_－]+|[-_－]+(?=[{_HAN}])"
)
_PLACEHOLDERS = re.compile(
    r"(?:untitled|new)(?: (?:document|page))?(?: \d+)?|no title|(?:page )?title|document|default|loading"
)
_ID_SIGN = re.compile(r"[:_.]|^\d+$")
_VAGUE = ("home", "index")
_FILE_NAME = re.compile(r"(?:\S+|Microsoft \w+ - .+)\.(?:html?|php|aspx?|docx?|rtf|odt|xlsx?|pptx?|pdf)")
_FEWEST = 3  # titles that show a site's name
_SHARE = 0.6  # of a host's or a folder's titles
_SHARE_AFTER_HEADINGS = 0.25  # of a host's, if the rest of the title is the page's heading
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
        self._pages = 0
        for url, naming in pages:
            self._pages += 1
            self._names[naming.title] += 1
            self._headings.update(set(naming.headings))
            if self._names[naming.title] == 1 and naming.title:
                # A start that the heading has too is the page's subject, as in "Minutes: 3 May".
                affixes = [
                    one for one in _affixes(naming.title) if one[0] or naming.title not in naming.headings
                ]
                for folder in {"", _folder_of(url)}:
                    self._sizes[folder] += 1
                    self._affixes.update((folder, *affix[:2]) for affix in affixes)
            for counts in (self._affixes, self._names, self._headings):
                forget_rarest(counts, _MOST_COUNTED)

    def title_of(self, url: str, naming: Naming) -> tuple[str, str]:
        """The page's title, and what its own has that names the site."""
        title, site_name = self._without_site_name(url, naming)
        heading = self.heading_of(naming)
        is_top = heading in naming.headings[: naming.top_headings]
        if self._is_front_page(url, site_name):  # it answers to the site's name
            title, site_name = naming.title, ""
        elif heading and name_of(title) not in name_of(heading):
            # Versions and translations share a title with reason, and a lower heading names only a part.
            is_shared = self._names[naming.title] >= _FEWEST and (is_top or not site_name)
            if is_shared or self._is_site_name(title):
                return heading, naming.title
        return heading if heading and _is_useless(title, url, heading, is_top) else title, site_name

    def _is_site_name(self, title: str) -> bool:
        name = title.strip(" -–—|·•»:")
        count = max(self._affixes["", at_end, name] for at_end in (True, False))
        return count >= max(_FEWEST, _SHARE * self._sizes[""]) or self._names[title] == self._pages > 1

    def _is_front_page(self, url: str, site_name: str) -> bool:
        path = INDEX_FILE.sub("/", url[url.index("/", 8) :])
        counts = (self._affixes["", at_end, site_name] for at_end in (True, False))
        is_folders_name = bool(site_name) and max(counts) < _SHARE * self._sizes[""]
        is_whole_site = self._sizes[_folder_of(url)] == self._sizes[""]
        return path == "/" or ((is_folders_name or is_whole_site) and path == f"/{_folder_of(url)}/")

    def heading_of(self, naming: Naming) -> str:
        """Not a logo, nor the heading of a menu."""
        most = max(_FEWEST, self._pages / 10)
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
        stated, least = name_of(naming.site_name), max(2, _SHARE_AFTER_HEADINGS * self._sizes[""])
        for at_end, name, rest in affixes:
            follows_heading = at_end and rest in naming.headings and self._affixes["", True, name] >= least
            if follows_heading or name_of(name) == stated:
                return rest, name
        return naming.title, ""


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


def _is_useless(title: str, url: str, heading: str, is_top: bool) -> bool:
    """A placeholder, a file's name or the page's id. A plain word may be a good title, as in a wiki."""
    name = name_of(title)
    if not name or (_FILE_NAME.fullmatch(title) and title not in heading):
        return True
    if _PLACEHOLDERS.fullmatch(name) or (is_top and name in _VAGUE):
        return name not in name_of(heading)
    is_id = " " not in title and title not in heading and unquote(url).endswith((f"/{title}", f"={title}"))
    return is_id and bool(
        _ID_SIGN.search(title) or name == name_of(heading) or (is_top and not title[0].isupper())
    )

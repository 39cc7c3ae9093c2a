"""Learns from a site itself which lines of a page are not its own, and what its title is."""

import re
import sqlite3
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from math import sqrt

from msgspec import msgpack
from xxhash import xxh3_64_intdigest

from searchcrawler.index.interface import Learned
from searchcrawler.linkgraph.duplicates import Fetch
from searchcrawler.linkgraph.listings import Listed, Listings
from searchcrawler.linkgraph.page_lines import Naming, PageLines, decode_lines, decode_naming, name_of
from searchcrawler.linkgraph.titles import SiteTitles
from searchcrawler.urls.normalize import path_of
from searchcrawler.utils.counting import forget_rarest

_VERSION_NUMBER = re.compile(r"\d+(?:\.\d+)+")
_NUMBER = re.compile(r"\d+")
_FEWEST_PAGES = 4
_FEWEST_IN_MAIN = 3  # a footer may quote the page that its text is from
_LONG_RUN = 60  # characters
_WEIGHT_ON_MOST = 4  # of the characters of a line that most pages have
_BESIDE = 3  # lines
_MOST_COUNTED = 300_000

_NAMINGS = "SELECT id, url, naming FROM site_pages WHERE host = ?"
_DISTINCT_NAMINGS = f"{_NAMINGS} AND is_counted"
_LINES = """
    SELECT id, lines, listed, title, site_name FROM site_pages JOIN site_lines USING (id)
    JOIN site_listed USING (id) JOIN site_titles USING (id) WHERE host = ?
"""
_DISTINCT_LINES = f"{_LINES} AND is_counted"
_COUNT_ONE_OF_EACH = """
    UPDATE site_pages SET is_counted = 1 WHERE id IN (
        SELECT id FROM (
            SELECT site_pages.id, min(url) FROM site_pages JOIN link_pages USING (url)
            GROUP BY host, identity(iif(duplicate_of = '', url, duplicate_of), naming)))
"""
_IS_ARTICLE = "SELECT NOT is_listing FROM site_pages JOIN site_listed USING (id) WHERE url = ?"
_LEARNED = "SELECT learned FROM site_pages JOIN site_learned USING (id) WHERE url = ?"
_decode_listed = msgpack.Decoder(Listed).decode
_decode_learned = msgpack.Decoder(Learned).decode


def learn(db: sqlite3.Connection, fetch: Fetch) -> Iterator[None]:
    """From the pages that `page_lines.add_page` was given. Yields once for each."""
    db.create_function("identity", 2, _identity)
    db.execute(_COUNT_ONE_OF_EACH)
    hosts = [host for (host,) in db.execute("SELECT DISTINCT host FROM site_pages")]
    for host in hosts:
        _learn_titles(db, host)
    listings = Listings(db, fetch)
    for id_, packed in db.execute("SELECT id, lines FROM site_lines"):
        listed = listings.listed_on(decode_lines(packed))
        db.execute(
            "INSERT INTO site_listed VALUES (?, ?, ?)", (id_, listed.is_listing, msgpack.encode(listed))
        )
        yield
    is_article = lru_cache(20_000)(
        lambda url: db.execute(_IS_ARTICLE, [listings.target_of(url)]).fetchone() == (1,)
    )
    for host in hosts:
        rows = db.execute(_DISTINCT_LINES, [host])
        site = _SiteLines(((decode_lines(row[1]), _decode_listed(row[2])) for row in rows), is_article)
        for id_, packed, listed, title, site_name in db.execute(_LINES, [host]):
            if learned := site.learned_of(decode_lines(packed), _decode_listed(listed), title, site_name):
                db.execute("INSERT INTO site_learned VALUES (?, ?)", (id_, msgpack.encode(learned)))


def learned_of(db: sqlite3.Connection, url: str) -> Learned | None:
    row = db.execute(_LEARNED, [url]).fetchone()
    return _decode_learned(row[0]) if row else None


def _identity(url: str, packed: bytes) -> str:
    """Equal for the versions and copies of one page, whose shared text is no boilerplate."""
    naming = decode_naming(packed)
    folders, _, name = path_of(url).rstrip("/").rpartition("/")
    title, versions = _VERSION_NUMBER.subn("", naming.title)
    in_folders = _NUMBER.findall(folders)
    title = _NUMBER.sub(lambda number: "" if number[0] in in_folders else number[0], title)
    # A site may give all its pages one title.
    is_named = versions or (naming.headings and naming.headings[0] in naming.title)
    return _VERSION_NUMBER.sub("", "\n".join([title, *naming.headings[:2], "" if is_named else name]))


def _learn_titles(db: sqlite3.Connection, host: str) -> None:
    def namings(select: str) -> Iterator[tuple[int, str, Naming]]:
        return ((id_, url, decode_naming(packed)) for id_, url, packed in db.execute(select, [host]))

    titles = SiteTitles((url, naming) for _, url, naming in namings(_DISTINCT_NAMINGS))
    for id_, url, naming in namings(_NAMINGS):
        title, site_name = titles.title_of(url, naming)
        row = id_, "" if title == naming.title else title, site_name
        db.execute("INSERT INTO site_titles VALUES (?, ?, ?)", row)
        names = set(map(name_of, (title, titles.heading_of(naming)))) - {""}
        db.executemany("INSERT INTO site_names VALUES (?, ?)", [(url, name) for name in names])


class _SiteLines:
    """How often the pages of one host have each line, other than as an excerpt."""

    def __init__(self, pages: Iterable[tuple[PageLines, Listed]], is_article: Callable[[str], bool]) -> None:
        self._is_article = is_article
        anywhere: Counter[int] = Counter()
        in_main: Counter[int] = Counter()
        to_articles: Counter[int] = Counter()  # by pattern, its links to articles less its other links
        size = 0
        for lines, listed in pages:
            size += 1
            keys = lines.keys
            excerpts = {keys[number] for number in listed.excerpts}
            patterns = (*lines.numbered.values(), *(one.pattern for one in lines.menu_lines))
            anywhere.update({*keys, *patterns} - excerpts)
            in_main.update(set().union(*(keys[start:stop] for start, stop in lines.main)) - excerpts)
            for one in lines.menu_lines:
                if anywhere[one.pattern] > 1:
                    to_articles[one.pattern] += 2 * sum(map(is_article, one.urls)) - len(one.urls)
            for counts in (anywhere, in_main, to_articles):
                forget_rarest(counts, _MOST_COUNTED)
        # Half of a small site, and a few in a hundred of a large one, whose parts have templates of their own.
        least = min(max(_FEWEST_PAGES, 1.5 * sqrt(size)), max(size, 2))
        self._common = {key for key, count in anywhere.items() if count >= least}
        self._menus = {key for key in self._common if key and to_articles[key] > 0}
        self._common_in_main = {key for key in self._common if in_main[key] >= _FEWEST_IN_MAIN}
        self._on_most = {key for key in self._common_in_main if 2 * in_main[key] > size}

    def learned_of(self, lines: PageLines, listed: Listed, title: str, site_name: str) -> Learned | None:
        keys, main = lines.keys, lines.main_lines
        others = set(range(len(keys))) - main
        repeated = {n for n in others if keys[n] in self._common} | listed.excerpts
        repeated |= self._navigation(lines, listed, main)
        repeated |= self._in_main(lines, main, repeated)
        numbered = {n for n, key in lines.numbered.items() if key in self._common} - repeated
        if not (repeated or numbered or title):
            return None
        passed_over = repeated | numbered
        if (
            listed.is_listing and listed.excerpts
        ):  # the dates and authors of its entries come and go with them
            among = range(
                max(0, min(listed.excerpts) - _BESIDE), min(len(keys), max(listed.excerpts) + _BESIDE)
            )
            lengths = lines.lengths
            passed_over.update(n for n in among if lengths[n] < _LONG_RUN and n not in lines.headings)
        own = array("Q", [key for n, key in enumerate(keys) if n not in passed_over])
        own_digest = xxh3_64_intdigest(own.tobytes(), lines.metadata_key)
        return Learned(
            lines.digest,
            title,
            site_name,
            _ranges(repeated),
            _ranges(numbered),
            _ranges(listed.excerpts) if listed.is_listing else (),
            bool(repeated & main),
            listed.is_listing,
            own_digest,
        )

    def _navigation(self, lines: PageLines, listed: Listed, main: set[int]) -> set[int]:
        """A link's words belong to the article that it leads to. One to a listing, such as a tag, describes this page."""
        spans = [(one.first, one.stop, one.url) for one in lines.linked if one.first not in main]
        spans += [entry[:3] for entry in listed.entries]
        found = {n for first, stop, url in spans if self._is_article(url) for n in range(first, stop)}
        for one in lines.menu_lines:
            if one.number in main:
                is_menu = one.pattern in self._common if one.pattern else len(set(one.urls)) > 1
            else:
                is_menu = one.pattern in self._common or bool(one.urls and not one.pattern)
            leads_to_articles = 2 * sum(map(self._is_article, one.urls)) >= len(one.urls)
            if one.pattern in self._menus or (is_menu and leads_to_articles):
                found.add(one.number)
        return found

    def _in_main(self, lines: PageLines, main: set[int], repeated: set[int]) -> set[int]:
        """A short line amid a page's own, such as a table's cell or a brace in code, is its own too."""
        keys, lengths, found = lines.keys, lines.lengths, set()
        common = {n for n in main if keys[n] in self._common_in_main}
        ordered = sorted(main) if common else []
        for is_repeated, group in groupby(ordered, (common | repeated).__contains__):
            if not is_repeated:
                continue
            run = list(group)
            is_at_an_end = run[0] == ordered[0] or run[-1] == ordered[-1]
            length = sum(lengths[n] * (_WEIGHT_ON_MOST if keys[n] in self._on_most else 1) for n in run)
            if is_at_an_end or length >= _LONG_RUN:
                found.update(run)
        return found


def _ranges(numbers: set[int]) -> tuple[tuple[int, int], ...]:
    starts = sorted(n for n in numbers if n - 1 not in numbers)
    stops = sorted(n + 1 for n in numbers if n + 1 not in numbers)
    return tuple(zip(starts, stops, strict=True))

"""Finds the listed page that a URL means, in whatever form a person or a link gives it. It never fetches."""

from collections.abc import Sequence

from searchcrawler.frontier.policy import MAX_REDIRECTS
from searchcrawler.index.clauses import And, TermSet
from searchcrawler.index.groups import INDEX_FILE
from searchcrawler.index.interface import Index, Match
from searchcrawler.search.filters import expired
from searchcrawler.urls.normalize import MAX_URL_LENGTH, normalize, with_scheme
from searchcrawler.urls.routes import without_route


def find_pages(index: Index, typed: Sequence[str]) -> dict[str, Match]:
    """For those that mean one. The URL itself counts first, then where it redirects, then its other forms."""
    urls = {one: url for one in typed if (url := _normalized(one))}
    found = _listed(index, list(urls.values()))
    pending = {url: _forms(url) for url in urls.values() if url not in found}
    redirects = _redirects_from(index, [form for forms in pending.values() for form in forms])
    chains = {url: [one for form in pending[url] for one in _chain(form, redirects)] for url in pending}
    listed = _listed(index, [one for chain in chains.values() for one in chain])
    for url, chain in chains.items():
        if match := next((listed[one] for one in chain if one in listed), None):
            found[url] = match
    return {one: found[url] for one, url in urls.items() if url in found}


def _normalized(typed: str) -> str | None:
    is_usable = len(typed) <= MAX_URL_LENGTH and not typed.lstrip().startswith("/")
    return normalize(with_scheme(typed), keeps_route=True) if is_usable else None


def _forms(url: str) -> list[str]:
    """The nearest first: under the other scheme, with or without `www.`, a last slash or an index file."""
    address, mark, query = without_route(url).partition("?")
    scheme, _, host, _ = address.split("/", 3)
    path = address[len(f"{scheme}//{host}") :]
    bare = INDEX_FILE.sub("", path).rstrip("/")
    forms = (
        f"{one_scheme}//{one_host}{one_path}{mark}{query}"
        for one_host in (host, host.removeprefix("www.") if host.startswith("www.") else f"www.{host}")
        for one_path in (path, f"{bare}/", bare or "/", f"{bare}/index.html")
        for one_scheme in (scheme, "https:", "http:")
    )
    route = url.removeprefix(without_route(url))
    return list(dict.fromkeys(form + ending for form in forms for ending in (route, "")))


def _redirects_from(index: Index, urls: list[str]) -> dict[str, str]:
    redirects: dict[str, str] = {}
    for _ in range(MAX_REDIRECTS):
        if not urls:
            break
        found = index.redirect_targets(urls)
        redirects |= found
        urls = [target for target in found.values() if target not in redirects]
    return redirects


def _chain(url: str, redirects: dict[str, str]) -> list[str]:
    chain = [url]
    while chain[-1] in redirects and redirects[chain[-1]] not in chain:
        chain.append(redirects[chain[-1]])
    return chain


def _listed(index: Index, urls: list[str]) -> dict[str, Match]:
    if not (distinct := tuple(dict.fromkeys(urls))):
        return {}
    ranking = index.rank(And((TermSet("url", distinct),), excluded=(expired(),)), len(distinct))
    return {match.url: match for match in ranking.matches}

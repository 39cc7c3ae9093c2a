"""Why a URL is or is not in the index. Where the index and the frontier disagree, the index is right."""

from msgspec import Struct

from searchcrawler.config.stores import Stores
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.state import load_robots
from searchcrawler.fetch.robots import Robots
from searchcrawler.frontier import reasons
from searchcrawler.frontier.interface import Frontier
from searchcrawler.frontier.policy import MAX_REDIRECTS
from searchcrawler.frontier.records import Entry, Status
from searchcrawler.index.interface import Visit
from searchcrawler.urls.normalize import host_of, normalize, origin_of, with_scheme
from searchcrawler.urls.routes import without_route
from searchcrawler.utils.terminal import moment


class Explanation(Struct, frozen=True):
    url: str
    status: str
    reason: str
    searchable: bool = False
    other_url: str | None = None  # the page that it duplicates or redirects to
    found_on: str | None = None
    depth: int | None = None
    entered: str | None = None
    updated: str | None = None
    stored: str | None = None


def explain(stores: Stores, typed: str) -> Explanation:
    url = normalize(with_scheme(typed), keeps_route=True)
    if not url:
        return Explanation(typed, "unknown", "It is not an http or https URL, and only those are fetched.")
    frontier = stores.frontier
    entry = frontier.entry(url) if frontier else None
    visit = stores.index.visits([url]).get(url) if stores.index else None
    if "#" in url and not (entry or visit) and not (frontier and _renders(frontier, url)):
        return explain(stores, without_route(url))
    other = None
    if visit and visit.damaged:
        status, reason = "damaged", "Its stored copy cannot be read. Run the crawl again, or import a backup."
    elif visit and (not entry or entry.status == Status.INDEXED):
        other = visit.duplicate_of or None
        status = "duplicate" if other else "indexed"
        reason = (
            f"It can be found. Where its duplicate matches too, results show that: {other}"
            if other
            else "It can be found."
        )
    elif not frontier:
        status, reason = "unknown", "It is not in the index, and this collection was never crawled."
    elif not entry:
        status, reason = "unknown", _excluding_rule(frontier, url) or _NEVER_FOUND
    elif entry.status == Status.INDEXED:
        status, reason = "unknown", "It was indexed, but this index does not hold it. Run the crawl again."
    else:
        status, reason = entry.status.value, _reason_of(frontier, entry) + _stored_version(entry, visit)
        other = entry.detail if entry.status == Status.REDIRECT else None
    return Explanation(
        url,
        status,
        reason,
        searchable=bool(visit and not visit.damaged),
        other_url=other,
        found_on=entry.found_on or None if entry else None,
        depth=entry.depth if entry else None,
        entered=moment(entry.entered) if entry else None,
        updated=moment(entry.updated) if entry else None,
        stored=moment(visit.fetched_at) if visit and visit.fetched_at else None,
    )


_NEVER_FOUND = (
    "No rule keeps it out, but no followed link or sitemap has led to it. Links marked nofollow, "
    "made by JavaScript or past max_depth are not followed. To crawl it, give it as a seed."
)


def _renders(frontier: Frontier, url: str) -> bool:
    return any(seed.rules.render and seed.covers(url) for seed in Plan.load(frontier).seeds.values())


def _reason_of(frontier: Frontier, entry: Entry) -> str:
    sentence = reasons.sentence(entry.reason, entry.detail)
    if entry.status == Status.FETCHING:
        return "A worker is fetching or storing it."
    if entry.status == Status.REDIRECT:
        return f"{sentence} {_end_of_redirects(frontier, entry)}".strip()
    if entry.status != Status.QUEUED:
        return sentence
    for host in frontier.unhealthy_hosts():
        if host.host == host_of(entry.url):
            return f"It waits for its host. {reasons.host_error(host)}"
    return f"It waits for another try. {sentence}" if sentence else "It waits in the queue."


def _stored_version(entry: Entry, visit: Visit | None) -> str:
    if not visit:
        return ""
    if entry.reason in (*reasons.LOSSES, "moved", "deny"):
        return " The stored page leaves the index when the refresh ends, unless most of its site would go with it."
    return " The page from an earlier visit stays in the index."


def _end_of_redirects(frontier: Frontier, entry: Entry) -> str:
    seen = {entry.url}
    while len(seen) <= MAX_REDIRECTS:
        target = frontier.entry(entry.detail)
        if not target:
            return f"{entry.detail} was not followed. {_excluding_rule(frontier, entry.detail)}"
        if target.status != Status.REDIRECT:
            return (
                f"(that {'page' if len(seen) == 1 else f'leads to {target.url}, which'} is {target.status})"
            )
        if target.url in seen:
            return "and the redirects go round in a loop."
        seen.add(target.url)
        entry = target
    return ""


def _excluding_rule(frontier: Frontier, url: str) -> str:
    """The rule that would keep a URL out, or ""."""
    refusals = [(seed, seed.refusal(url, 1)) for seed in Plan.load(frontier).seeds.values()]
    if refusals and all(refusal for _, refusal in refusals):
        # Report the seed whose rules come closest to allowing it.
        seed, refusal = min(
            refusals,
            key=lambda pair: (pair[1] and pair[1].reason == "scope", host_of(pair[0].root) != host_of(url)),
        )
        assert refusal
        return f"{reasons.sentence(*refusal)} (seed {seed.url})"
    robots = load_robots(frontier, origin_of(url))
    line = Robots(robots.text).refusal(url) if robots else None
    return reasons.sentence("robots", line) if line else ""

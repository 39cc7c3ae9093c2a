"""The state that a crawl's workers share through the frontier, besides the plan."""

import secrets
from collections.abc import Sequence

from msgspec import Struct, json

from searchcrawler.frontier.interface import Frontier


class RobotsFile(Struct, frozen=True):
    text: str
    epoch: str
    fetched_at: float


class IndexIdentity(Struct, frozen=True):
    identity: str
    location: str


class Sample(Struct, frozen=True):
    """The crawl at one moment."""

    at: int
    indexed: int
    queued: int
    failed: int


def load_robots(frontier: Frontier, origin: str) -> RobotsFile | None:
    saved = frontier.get_state("robots", origin)
    return json.decode(saved, type=RobotsFile) if saved else None


def save_robots(frontier: Frontier, origin: str, saved: RobotsFile) -> None:
    frontier.write_state("robots", {origin: json.encode(saved).decode()})


def load_index_identity(frontier: Frontier) -> IndexIdentity | None:
    saved = frontier.get_state("state", "index")
    return json.decode(saved, type=IndexIdentity) if saved else None


def save_index_identity(frontier: Frontier, index: IndexIdentity) -> None:
    frontier.write_state("state", {"index": json.encode(index).decode()})


def load_cookies(frontier: Frontier, origin: str) -> list[str]:
    return frontier.get_state("cookies", origin).split("\n")


def save_cookies(frontier: Frontier, origin: str, set_cookie: Sequence[str]) -> None:
    frontier.write_state("cookies", {origin: "\n".join(set_cookie)})


def load_history(frontier: Frontier) -> list[Sample]:
    samples = (json.decode(saved, type=Sample) for saved in frontier.read_state("history")[0].values())
    return sorted(samples, key=lambda sample: sample.at)


def save_sample(frontier: Frontier, sample: Sample) -> None:
    frontier.write_state("history", {str(sample.at): json.encode(sample).decode()})


def mark_ended(frontier: Frontier) -> None:
    frontier.write_state("state", {"ended": "yes"})


def has_ended(frontier: Frontier) -> bool:
    """Whether the crawl reached its end or its limit, though waiting workers may keep the run alive."""
    return bool(frontier.get_state("state", "ended"))


def reset_run(frontier: Frontier) -> None:
    frontier.reset_counters()
    frontier.clear_state("cookies")
    frontier.clear_state("history")
    frontier.write_state("state", {"removed": "0", "ended": ""})


def load_removed(frontier: Frontier) -> int:
    return int(frontier.get_state("state", "removed") or 0)


def save_removed(frontier: Frontier, count: int) -> None:
    frontier.write_state("state", {"removed": str(count)})


# A mark is made before each change to the index, and the link pass records the mark that it started from.


def mark_index_changed(frontier: Frontier) -> None:
    frontier.write_state("state", {"changed": secrets.token_hex(8)})


def pending_change(frontier: Frontier) -> str:
    """Empty if the link pass has seen every change."""
    mark = frontier.get_state("state", "changed")
    return "" if mark == frontier.get_state("state", "settled") else mark


def mark_link_pass_done(frontier: Frontier, mark: str) -> None:
    frontier.write_state("state", {"settled": mark})

"""What a crawl keeps in the frontier's notes, besides its plan."""

import secrets
from collections.abc import Sequence

from msgspec import Struct, json

from searchcrawler.frontier.interface import Frontier


class RobotsNote(Struct, frozen=True):
    text: str
    epoch: str
    fetched_at: float


class FedIndex(Struct, frozen=True):
    identity: str
    location: str


class Sample(Struct, frozen=True):
    """The crawl at one moment."""

    at: int
    indexed: int
    queued: int
    failed: int


def load_robots(frontier: Frontier, origin: str) -> RobotsNote | None:
    note = frontier.get_state("robots", origin)
    return json.decode(note, type=RobotsNote) if note else None


def save_robots(frontier: Frontier, origin: str, note: RobotsNote) -> None:
    frontier.write_state("robots", {origin: json.encode(note).decode()})


def load_fed_index(frontier: Frontier) -> FedIndex | None:
    note = frontier.get_state("state", "index")
    return json.decode(note, type=FedIndex) if note else None


def save_fed_index(frontier: Frontier, index: FedIndex) -> None:
    frontier.write_state("state", {"index": json.encode(index).decode()})


def load_cookies(frontier: Frontier, origin: str) -> list[str]:
    return frontier.get_state("cookies", origin).split("\n")


def save_cookies(frontier: Frontier, origin: str, set_cookie: Sequence[str]) -> None:
    frontier.write_state("cookies", {origin: "\n".join(set_cookie)})


def load_history(frontier: Frontier) -> list[Sample]:
    samples = (json.decode(note, type=Sample) for note in frontier.read_state("history")[0].values())
    return sorted(samples, key=lambda sample: sample.at)


def save_sample(frontier: Frontier, sample: Sample) -> None:
    frontier.write_state("history", {str(sample.at): json.encode(sample).decode()})


def mark_ended(frontier: Frontier) -> None:
    frontier.write_state("state", {"ended": "yes"})


def has_ended(frontier: Frontier) -> bool:
    """Whether the crawl reached its end or its limit, though waiting workers may keep the run alive."""
    return bool(frontier.get_state("state", "ended"))


def start_afresh(frontier: Frontier) -> None:
    frontier.reset_counters()
    frontier.clear_state("cookies")
    frontier.clear_state("history")
    frontier.write_state("state", {"removed": "0", "ended": ""})


def load_removed(frontier: Frontier) -> int:
    return int(frontier.get_state("state", "removed") or 0)


def save_removed(frontier: Frontier, count: int) -> None:
    frontier.write_state("state", {"removed": str(count)})


# A mark is made before each change to the index, and the link pass records the mark that it started from.


def mark_unsettled(frontier: Frontier) -> None:
    frontier.write_state("state", {"changed": secrets.token_hex(8)})


def unsettled_mark(frontier: Frontier) -> str:
    """Empty if the link pass has seen every change."""
    mark = frontier.get_state("state", "changed")
    return "" if mark == frontier.get_state("state", "settled") else mark


def mark_settled(frontier: Frontier, mark: str) -> None:
    frontier.write_state("state", {"settled": mark})

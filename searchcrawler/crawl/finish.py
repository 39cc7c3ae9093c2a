"""Ends a run: pages that are gone leave the index, and the link pass runs. The leader does this."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from searchcrawler.crawl import state
from searchcrawler.crawl.plan import Plan, plan_entries
from searchcrawler.frontier.interface import PLAN, Frontier
from searchcrawler.frontier.reasons import REMOVING
from searchcrawler.frontier.records import Entry, Status
from searchcrawler.index.interface import Index
from searchcrawler.linkgraph import run_link_pass
from searchcrawler.urls.normalize import host_of
from searchcrawler.utils.batching import batches
from searchcrawler.utils.terminal import Progress

SIZEABLE = 20  # pages. A smaller site may well lose half of them at once.
_BATCH = 500


@dataclass(frozen=True)
class HeldRemoval:
    seed: str
    lost: int
    size: int


def finish_run(
    frontier: Frontier, index: Index, folder: Path, exhausted: bool, progress: Progress
) -> list[HeldRemoval]:
    """`exhausted`: nothing more is due, so a seed is finished unless URLs still wait for its own host."""
    plan = Plan.load(frontier)
    done = {seed.id: seed for seed in plan.active_seeds()} if exhausted else {}
    for entry in frontier.entries([Status.QUEUED]) if done and _any_queued(frontier) else ():
        if entry.seed in done and host_of(entry.url) == host_of(done[entry.seed].root):
            del done[entry.seed]
    held = _remove_gone(frontier, index, plan, done)
    run_pending_link_pass(frontier, index, folder, progress)
    if finished := [replace(seed, finished=True) for seed in done.values() if not seed.finished]:
        frontier.write_state(PLAN, plan_entries(finished))
    state.mark_ended(frontier)
    return held


def _any_queued(frontier: Frontier) -> bool:
    return any(row.status == Status.QUEUED for row in frontier.tally())


def run_pending_link_pass(frontier: Frontier, index: Index, folder: Path, progress: Progress) -> None:
    """Run the link pass, if the index has changed since the last one."""
    if mark := state.pending_change(frontier):
        run_link_pass(index, _redirects(frontier, index), folder, progress)
        state.mark_link_pass_done(frontier, mark)
    else:
        index.publish()


def _redirects(frontier: Frontier, index: Index) -> Iterator[tuple[str, str]]:
    followed = (entry for entry in frontier.entries([Status.REDIRECT]) if entry.reason != "login")
    return ((entry.url, entry.detail) for entry, stored in _with_stored(followed, index) if not stored)


def _with_stored(entries: Iterable[Entry], index: Index) -> Iterator[tuple[Entry, bool]]:
    for batch in batches(entries, _BATCH):
        stored = index.visits([entry.url for entry in batch])
        yield from ((entry, entry.url in stored) for entry in batch)


def _remove_gone(frontier: Frontier, index: Index, plan: Plan, done: Collection[int]) -> list[HeldRemoval]:
    """Only when all of a seed has been revisited is it known how much of it would go."""
    ended = frontier.entries([Status.GONE, Status.REDIRECT, Status.SKIPPED])
    due = (e for e in ended if e.reason == "deny" or (e.reason in REMOVING and e.seed in done))
    gone: dict[int, list[Entry]] = defaultdict(list)
    for entry, stored in _with_stored(due, index):
        if stored:
            gone[entry.seed].append(entry)
    held = {} if plan.run.confirm_removal else _too_many(frontier, index, plan, gone)
    urls = [entry.url for seed in gone for entry in gone[seed] if seed not in held or entry.reason == "deny"]
    for batch in batches(urls, _BATCH):
        state.mark_index_changed(frontier)
        index.remove(batch)
        state.save_removed(frontier, state.load_removed(frontier) + len(batch))
    return list(held.values())


def _too_many(
    frontier: Frontier, index: Index, plan: Plan, gone: dict[int, list[Entry]]
) -> dict[int, HeldRemoval]:
    """The seeds that would lose more than half of their pages, as after a broken deploy."""
    suspects = [seed for seed, entries in gone.items() if len(entries) > SIZEABLE // 2 and seed in plan.seeds]
    if not suspects:
        return {}
    kept = Counter(entry.seed for entry in frontier.entries([Status.INDEXED]))
    unsuccessful = frontier.entries([Status.FAILED, Status.SKIPPED, Status.REDIRECT])
    spared = _with_stored((e for e in unsuccessful if e.reason not in REMOVING and e.seed in suspects), index)
    kept.update(entry.seed for entry, stored in spared if stored)
    held = {}
    for seed in suspects:
        lost_entries = [entry for entry in gone[seed] if entry.reason != "deny"]
        lost = len(lost_entries) - _count_moved(frontier, lost_entries)
        if lost + kept[seed] >= SIZEABLE and lost > kept[seed]:
            held[seed] = HeldRemoval(plan.seeds[seed].url, lost, lost + kept[seed])
    return held


def _count_moved(frontier: Frontier, entries: Collection[Entry]) -> int:
    """A page that moved to an address of its own is not lost."""
    arrivals = Counter(entry.detail for entry in entries if entry.reason == "moved")
    targets = (frontier.entry(url) for url, count in arrivals.items() if count == 1)
    return sum(target is not None and target.status == Status.INDEXED for target in targets)

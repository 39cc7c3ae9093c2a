"""The last steps of a run, once its sites are judged. The leader takes them."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from searchcrawler.crawl import state
from searchcrawler.crawl.losses import NOT_INDEXED, lacks_credentials, stored_entries
from searchcrawler.crawl.plan import Plan, plan_entries
from searchcrawler.frontier.interface import PLAN, Frontier
from searchcrawler.frontier.records import Entry, Status
from searchcrawler.index.interface import Index
from searchcrawler.linkgraph import run_link_pass
from searchcrawler.urls.normalize import host_of
from searchcrawler.urls.scope import Seed
from searchcrawler.utils.batching import batches
from searchcrawler.utils.terminal import Progress


def revisited_seeds(frontier: Frontier, plan: Plan) -> dict[int, Seed]:
    """When nothing more is due: the run's unfinished seeds, except those with URLs that wait for their own host."""
    done = {seed.id: seed for seed in plan.active_seeds() if not seed.finished}
    any_queued = done and any(row.status == Status.QUEUED for row in frontier.tally())
    for entry in frontier.entries([Status.QUEUED]) if any_queued else ():
        if entry.seed in done and host_of(entry.url) == host_of(done[entry.seed].root):
            del done[entry.seed]
    return done


def finish_run(frontier: Frontier, index: Index, folder: Path, exhausted: bool, progress: Progress) -> None:
    """`exhausted`: nothing more is due."""
    plan = Plan.load(frontier)
    done = revisited_seeds(frontier, plan) if exhausted else {}
    denied = (
        entry for entry in frontier.entries([Status.SKIPPED]) if entry.reason in ("deny", "follow_only")
    )
    remove_pages(frontier, index, [entry.url for entry, _ in stored_entries(denied, index)])
    if exhausted:
        _forget_soft_errors(frontier, index, done)
        _record_stale_copies(frontier, index, plan, done)
    run_pending_link_pass(frontier, index, folder, progress)
    if finished := [replace(seed, finished=True, former_deny=None) for seed in done.values()]:
        frontier.write_state(PLAN, plan_entries(finished))
    state.mark_ended(frontier)


def remove_pages(frontier: Frontier, index: Index, urls: Sequence[str]) -> None:
    for batch in batches(urls):
        state.mark_index_changed(frontier)
        index.remove(batch)
        state.add_removed(frontier, len(batch))


def take_back_pages(frontier: Frontier, index: Index, urls: Sequence[str]) -> None:
    """For new pages that should not have been stored. The next refresh asks for them only if they are linked."""
    remove_pages(frontier, index, urls)
    frontier.forget(urls)


def run_pending_link_pass(frontier: Frontier, index: Index, folder: Path, progress: Progress) -> None:
    """Run the link pass, if the index has changed since the last one."""
    if mark := state.pending_change(frontier):
        on_same_text = partial(state.add_same_text, frontier) if frontier.counters().get("changed") else None
        run_link_pass(index, _redirects(frontier, index), folder, progress, on_same_text)
        state.mark_link_pass_done(frontier, mark)
    else:
        index.publish()


def _redirects(frontier: Frontier, index: Index) -> Iterator[tuple[str, str]]:
    followed = (entry for entry in frontier.entries([Status.REDIRECT]) if entry.reason != "login")
    return ((entry.url, entry.detail) for entry in _unstored(followed, index))


def _unstored(entries: Iterator[Entry], index: Index) -> Iterator[Entry]:
    for batch in batches(entries):
        stored = index.visits([entry.url for entry in batch])
        yield from (entry for entry in batch if entry.url not in stored)


def _forget_soft_errors(frontier: Frontier, index: Index, done: dict[int, Seed]) -> None:
    """Only a redirect led to them, so the next refresh should not ask for them by itself."""
    held = (e for e in frontier.entries([Status.SKIPPED]) if e.reason == "replaced" and e.seed in done)
    frontier.forget([entry.url for entry in _unstored(held, index)])


def _record_stale_copies(frontier: Frontier, index: Index, plan: Plan, done: dict[int, Seed]) -> None:
    """A page that answers 304 is not stored again, so it was last seen when its seed's last revisit ended."""
    earlier, revisits, now = state.load_stale(frontier), state.load_revisit_times(frontier), time.time()
    down = {host.host for host in frontier.unhealthy_hosts()}
    missed = (
        entry
        for entry in frontier.entries([*NOT_INDEXED, Status.QUEUED])
        if entry.status != Status.QUEUED or entry.url in earlier or host_of(entry.url) in down
    )
    stale, private = {}, 0
    for entry, visit in stored_entries(missed, index):
        seen = earlier.get(entry.url) or max(visit.fetched_at, revisits.get(entry.seed, 0.0))
        stale[entry.url] = min(seen, now)
        private += entry.seed in done and lacks_credentials(plan, entry.url, visit)
    state.save_stale(frontier, stale, earlier)
    if done:
        state.save_revisit(frontier, done, now, kept_private=private)

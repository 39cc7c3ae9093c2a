"""What state a collection's crawl is in, and what to do about it.

It follows from what is left to do, so it holds after a kill or a deletion. The run's own record only tells why.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from searchcrawler.crawl.heartbeat import live_workers
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.run_end import (
    Ending,
    RunEnd,
    find_seed_problems,
    load_end,
    load_seed_problems,
    load_waiting,
)
from searchcrawler.crawl.state import Verdict, load_verdicts
from searchcrawler.frontier.interface import Frontier
from searchcrawler.frontier.records import Status, Tally, WorkerInfo
from searchcrawler.urls.scope import Seed
from searchcrawler.utils.terminal import counted

State = Literal[
    "running", "idle", "complete", "unfinished", "stopped", "held", "failed", "lost", "imported", "empty"
]

_RESUME = "Run the same crawl command to resume."


class Crawl(Struct, frozen=True, kw_only=True):
    """The defaults are those of a collection with no frontier."""

    seeds: list[Seed] = []
    had_seeds: bool = False
    workers: list[WorkerInfo] = []
    is_idle: bool = False  # the run is over, and every worker waits for seeds
    end: RunEnd | None = None
    tally: list[Tally] = []
    has_pages_to_embed: bool = False
    seed_problems: dict[str, str] = {}
    verdicts: dict[str, Verdict] = {}

    @property
    def queued(self) -> int:
        return sum(row.count for row in self.tally if row.status in (Status.QUEUED, Status.FETCHING))


def read_crawl(frontier: Frontier, folder: Path, *, has_pages_to_embed: bool) -> Crawl:
    # A worker records its end before it leaves, so in this order a run that just ended is not taken for killed.
    workers, end, plan = live_workers(frontier, folder), load_end(frontier), Plan.load(frontier)
    seeds = [seed for _, seed in sorted(plan.seeds.items())]
    problems = load_seed_problems(frontier)
    if not workers and not end:  # a finished run of 0.1.0 has no record either
        problems |= find_seed_problems(
            frontier, [s for s in _of_last_run(seeds) if s.finished], Ending.EXHAUSTED
        )
    is_over = end and end.ending != Ending.STOPPED and not has_pages_to_embed
    return Crawl(
        seeds=seeds,
        had_seeds=plan.had_seeds,
        workers=workers,
        is_idle=bool(is_over) and load_waiting(frontier) >= {worker.name for worker in workers},
        end=end,
        tally=frontier.tally(),
        has_pages_to_embed=has_pages_to_embed,
        seed_problems=problems,
        verdicts={
            host: one for host, one in load_verdicts(frontier).items() if plan.seeds.keys() & one.seeds
        },
    )


def state_of(crawl: Crawl, pages: int, *, was_crawled: bool) -> tuple[State, str]:
    """The state, and a few sentences on it."""
    if crawl.workers and not crawl.is_idle:
        if crawl.queued:
            return "running", f"{counted(crawl.queued, 'URL is', 'URLs are')} queued."
        return "running", "Nothing is queued. The run is starting, or taking its last steps."
    state: State
    if crawl.seeds:
        state, advice = _outcome(crawl)
    elif pages and was_crawled and not crawl.had_seeds:
        state, advice = (
            "lost",
            (
                "The frontier has no record of a crawl: it was emptied, or Redis restarted without persistence "
                "(set `appendonly yes`). Stored pages are safe. Run the crawl again with its seeds."
            ),
        )
    elif pages:
        state, advice = "imported", "No seed keeps these pages up to date."
    else:
        state, advice = "empty", "The collection has no seeds and no pages."
    if not crawl.workers:
        return state, advice
    waiting = f"{counted(len(crawl.workers), 'worker waits', 'workers wait')} for new seeds."
    return "idle" if state in ("complete", "imported", "empty") else state, f"{advice} {waiting}"


def activity_of(worker: WorkerInfo, crawl: Crawl) -> str:
    if crawl.is_idle:
        return "idle"
    return "fetching" if worker.leases else "waiting" if crawl.queued else "finishing"


def _outcome(crawl: Crawl) -> tuple[State, str]:
    """That of the last run, as its exit status is. What earlier runs left counts only while it is queued."""
    end, seeds = crawl.end, _of_last_run(crawl.seeds)
    is_done = not (crawl.queued or crawl.has_pages_to_embed) and all(seed.finished for seed in seeds)
    left = (
        f"{counted(crawl.queued, 'URL remains', 'URLs remain')} queued."
        if crawl.queued
        else "Nothing is queued, but the last steps are not done."
    )
    if not is_done and not end:
        return (
            "unfinished",
            f"The last run did not reach its end: it was killed, crashed or lost a store. {left} {_RESUME}",
        )
    if not is_done and end and end.error:
        return (
            "failed",
            f"The last run broke off with an error. {left} Once the cause is mended, the same crawl command resumes.",
        )
    held = {seed for verdict in crawl.verdicts.values() for seed in verdict.seeds}
    if all(seed.url in crawl.seed_problems and seed.id not in held for seed in seeds):
        return "failed", "The last run failed: no seed gave a page. Mend the cause, then run the crawl again."
    if not is_done and end and end.ending == Ending.STOPPED:
        return "stopped", f"The last run was stopped. {left} {_RESUME}"
    if any(seed.id in held for seed in seeds):
        return "held", "A refresh held a removal back, so pages that seem to be gone can still be found."
    if not is_done and end and end.ending == Ending.LIMIT:
        return "unfinished", f"The last run reached max_pages. {left} {_RESUME}"
    if not is_done:
        return (
            "unfinished",
            f"The last run ended with work left. {left} A crawl of the unfinished seeds resumes.",
        )
    if not all(seed.finished for seed in crawl.seeds):
        return "complete", "Nothing is left to crawl. A crawl of the unfinished seeds takes their last steps."
    return "complete", "Nothing is left to crawl."


def _of_last_run(seeds: Sequence[Seed]) -> list[Seed]:
    last = max((seed.run for seed in seeds), default=0)
    return [seed for seed in seeds if seed.run == last]

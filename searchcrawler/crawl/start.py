"""Starts, resumes, joins or refreshes a crawl. One worker at a time does this: the leader."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from searchcrawler.config.options import Options
from searchcrawler.config.seeds import parse_seed
from searchcrawler.crawl import state
from searchcrawler.crawl.plan import Plan, RunOptions, notes_for
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.fetch.credentials import Logins
from searchcrawler.frontier.interface import PLAN, Frontier
from searchcrawler.frontier.records import Discovery, Status
from searchcrawler.index.interface import Index
from searchcrawler.urls.normalize import origin_of
from searchcrawler.urls.scope import Seed
from searchcrawler.utils.terminal import counted

Say = Callable[[str], None]


class _Pushed(Struct):
    url: str


def open_crawl(frontier: Frontier, index: Index, place: str, options: Options, number: int, say: Say) -> None:
    """`place` says where the index is, on which machine; `number` is the run that the worker joined."""
    plan = Plan.load(frontier)
    joining = plan.run.number == number
    if not (options.seeds or options.wait or plan.seeds or frontier.pushed_seeds()):
        raise SearchcrawlerError("There is no crawl to join. Give a seed: -a seed=https://example.com/")
    if joining and (missing := set(plan.run.login_origins) - options.logins.keys()):
        raise SearchcrawlerError(
            f"The running crawl logs in to {min(missing)}. Give this worker the login too: -a credentials=FILE"
        )
    stored = index.counts().stored
    _check_index(frontier, state.FedIndex(index.identity, place), stored, plan, options, joining, say)
    if not joining or (options.seeds and state.has_ended(frontier)):
        state.start_afresh(frontier)
    if not joining:
        plan.run = RunOptions(number, index_had_pages=stored > 0, epoch=secrets.token_hex(4))
    plan.run = replace(plan.run, **options.run, login_origins=tuple(sorted(options.logins)))
    if options.seeds:
        _add_seeds(frontier, plan, options.seeds, options.rules, say)
        if options.logins and not options.logins.keys() & map(origin_of, options.seeds):
            say(
                f"The credentials are for {', '.join(options.logins)}, and no seed has that scheme, host and port."
            )
    else:
        unfinished = [
            seed.url
            for seed in (plan.active_seeds() if joining else plan.seeds.values())
            if not seed.finished
        ]
        is_idle = not (unfinished or options.wait or frontier.pushed_seeds())
        if is_idle and options.rules:
            raise SearchcrawlerError(f"{min(options.rules)} belongs to a seed. Name it too: -a seed=URL")
        _add_seeds(frontier, plan, unfinished, {} if options.wait else options.rules, say)
        if is_idle:
            say("Nothing is left to crawl. Name a seed to refresh it.")


def take_pushed_seeds(frontier: Frontier, options: Options, say: Say) -> None:
    while options.takes_pushed_seeds and (pushed := frontier.pushed_seeds()):
        urls = []
        for item in pushed:
            logins: Logins = {}
            try:
                typed = json.decode(item, type=_Pushed).url if item.startswith(b"{") else item.decode()
                url = parse_seed(typed.strip(), logins)
            except (SearchcrawlerError, DecodeError, UnicodeError) as error:
                say(f"A pushed seed was dropped: {error}")
                continue
            if logins:
                say(
                    f"The password in the pushed seed {url} is not used. Give each worker -a credentials=FILE."
                )
            urls.append(url)
        if urls and state.has_ended(frontier):
            state.start_afresh(frontier)
        _add_seeds(frontier, Plan.load(frontier), list(dict.fromkeys(urls)), options.rules, say)
        frontier.drop_pushed(pushed)


def _check_index(
    frontier: Frontier,
    index: state.FedIndex,
    stored: int,
    plan: Plan,
    options: Options,
    joining: bool,
    say: Say,
) -> None:
    """A frontier must never call a page indexed that its index does not hold."""
    fed = state.load_fed_index(frontier)
    indexed = sum(row.count for row in frontier.tally() if row.status == Status.INDEXED)
    if fed and fed.identity != index.identity:
        if joining:
            raise SearchcrawlerError(
                f"The running crawl feeds the index at {fed.location}, not this worker's at {index.location}. "
                "Give every worker the same SEARCHQ_ELASTICSEARCH_URL, or on one machine the same SEARCHQ_HOME."
            )
        if indexed and fed.location != index.location and not options.switch_index:
            raise SearchcrawlerError(
                f"This crawl feeds the index at {fed.location}, not the one at {index.location}. Use that index "
                "(SEARCHQ_ELASTICSEARCH_URL or SEARCHQ_HOME), or add -a switch_index=true to fill this one instead."
            )
    if indexed and not joining and ((fed and fed.identity != index.identity) or stored < indexed):
        say(
            f"The index at {index.location} is new or was emptied: it holds {counted(stored, 'page')} "
            f"and the crawl had indexed {indexed:,}. Every URL is queued again."
        )
        frontier.revisit(plan.seeds, but="trap")
        plan.seeds = {key: replace(seed, finished=False) for key, seed in plan.seeds.items()}
        frontier.write_state(PLAN, notes_for(plan.seeds.values()))
        state.mark_unsettled(frontier)
    if fed != index and not (joining and fed):
        state.save_fed_index(frontier, index)


def _add_seeds(
    frontier: Frontier, plan: Plan, urls: Sequence[str], rules: Mapping[str, Any], say: Say
) -> None:
    known = {seed.url: seed for seed in plan.seeds.values()}
    next_id = (
        max((int(key[5:]) for key in frontier.read_state(PLAN)[0] if key.startswith("seed:")), default=0) + 1
    )
    seeds: list[Seed] = []
    for url in urls:
        old = known.get(url) or Seed(next_id + len(seeds), (url,))
        seed = replace(old, rules=replace(old.rules, **rules), run=plan.run.number)
        if url in known and seed.rules != old.rules:  # links that the old rules dropped must be seen again
            seed = replace(seed, finished=True, former_roots=())
        seeds.append(seed)
    stale = [seed for seed in seeds if seed.finished]
    run = replace(plan.run, epoch=secrets.token_hex(4)) if stale else plan.run
    if seeds:
        runs = {known[url].run if url in known else 0 for url in urls}
        going_on = "Joining the crawl of" if runs == {run.number} else "Resuming" if any(runs) else "Crawling"
        verb = "Refreshing" if stale else going_on
        say(f"{verb} {seeds[0].url}" + (f" and {counted(len(seeds) - 1, 'other seed')}" if seeds[1:] else ""))
    # A seed stays finished until all of it is queued again, so a crash in between only repeats this.
    frontier.write_state(PLAN, notes_for([seed for seed in seeds if seed != known.get(seed.url)], run))
    frontier.activate([seed.id for seed in seeds])
    if stale:
        frontier.revisit([seed.id for seed in stale], but="trap")
        frontier.write_state(PLAN, notes_for(replace(seed, finished=False) for seed in stale))
    frontier.admit(
        [Discovery([seed.url], seed.id, 0, depth_matters=True, reopen=("trap",)) for seed in seeds]
    )

"""A dispatcher on a real frontier."""

import asyncio
from contextlib import closing

from searchcrawler.crawl.dispatcher import Dispatcher
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.frontier.records import Discovery, Outcome, Status
from searchcrawler.frontier.sqlite import SqliteFrontier

SITEMAP = "https://a.test/sitemap.xml"


def test_huge_lists_go_in_several_exchanges_and_their_source_is_done_only_with_the_last(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("searchcrawler.frontier.splitting.MAX_URLS", 10)

    async def report_three_lists(frontier):
        dispatcher = Dispatcher(frontier, None, "worker", Plan(), StoreRetry(0, print), capacity=1)
        exchanging = asyncio.create_task(dispatcher.exchange_forever())
        leased = []
        dispatcher.on_leased, dispatcher.leasing = leased.extend, True
        await dispatcher.fresh_grant()
        dispatcher.leasing = False
        [job] = leased
        for name in "abc":
            dispatcher.found(job, Discovery([f"https://a.test/{name}{n}" for n in range(8)], 1, 1))
        dispatcher.finish(job, Outcome(job.lease.id, Status.SKIPPED, "sitemap"))
        states = []
        for _ in range(3):
            await dispatcher.fresh_grant()
            states.append((len(list(frontier.entries([Status.QUEUED]))), frontier.entry(SITEMAP).status))
        exchanging.cancel()
        return states

    with closing(SqliteFrontier(tmp_path, "test", create=True)) as frontier:
        frontier.join("worker")
        frontier.activate([1])
        frontier.admit([Discovery([SITEMAP], 1, 0)])
        assert asyncio.run(report_three_lists(frontier)) == [
            (8, "fetching"),
            (16, "fetching"),
            (24, "skipped"),
        ]

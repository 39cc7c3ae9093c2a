"""A dispatcher on a real frontier."""

import asyncio
import time
from contextlib import closing

from searchcrawler.crawl.dispatcher import Dispatcher
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.frontier.records import Discovery, Outcome, Release, Report, Sent, Status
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


def test_handing_back_a_job_that_was_not_sent_keeps_its_hosts_delay(tmp_path):
    async def hand_back_one(frontier):
        dispatcher = Dispatcher(frontier, None, "worker", Plan(), StoreRetry(0, print), capacity=1)
        exchanging = asyncio.create_task(dispatcher.exchange_forever())
        leased = []
        dispatcher.on_leased, dispatcher.leasing = leased.extend, True
        await dispatcher.fresh_grant()
        dispatcher.leasing = False
        dispatcher.hand_back(*leased)
        await dispatcher.fresh_grant()
        exchanging.cancel()

    with closing(SqliteFrontier(tmp_path, "test", create=True)) as frontier:
        frontier.join("worker")
        frontier.activate([1])
        frontier.admit([Discovery([f"https://a.test/{name}" for name in "abc"], 1, 0)])
        [first] = frontier.exchange("worker", Report(), 1).leases
        frontier.exchange("worker", Report(released=[Release(first.id, 100, 4)]), 0)
        asyncio.run(hand_back_one(frontier))
        [second] = frontier.exchange("worker", Report(), 9).leases
        assert frontier.exchange("worker", Report(sent=[Sent(second.id, time.monotonic())]), 9).next_in > 90

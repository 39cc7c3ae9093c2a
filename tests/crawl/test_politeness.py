"""What a server sees of one worker."""

import re

from tests.support.site import Reply, links, text, tree, word
from tests.support.user import wait_until

SLACK = 0.8  # a busy worker may send a little after it noted the time


def test_delay_crawl_delay_concurrency_and_retry_after_hold(user, serve):
    paced = serve({**tree(3), "/robots.txt": text("User-agent: *\nCrawl-delay: 0.8\n")})
    slow = serve(tree(20, fan_out=20), wait=0.2)
    busy = serve({"/": [Reply(status=429, headers={"Retry-After": "2"}), "<p>patience</p>"]})
    user.crawl(f"{paced.url} {slow.url} {busy.url}", concurrency=3)
    assert paced.least_gap() > 0.8 * SLACK
    assert slow.most_in_flight == 3
    assert busy.least_gap("/") >= 2
    assert len(user.indexed()) == 3 + 20 + 1


def test_a_slow_host_does_not_hold_up_a_fast_one(user, serve):
    fast = serve(tree(150))

    def after_the_fast_host(_):
        wait_until(lambda: len(fast.paths) == 150, 15)
        return "<p>at last</p>"

    slow = serve({f"/{n}": after_the_fast_host for n in range(300)})
    user.crawl(f"{slow.url} {fast.url}")
    assert len(slow.paths) == len(set(slow.paths)) == 301


def test_a_long_retry_after_ends_the_run_and_holds_for_the_next(user, serve):
    site = serve({"/": Reply(status=503, headers={"Retry-After": "7200"})})
    for _ in range(2):
        assert "asked to be left alone until" in user.crawl(site.url, status=1)
    assert site.paths == ["/"]
    assert "left alone" in user.status()["hosts"][0]["trouble"]


def test_a_seed_with_a_very_long_crawl_delay_is_waited_for(user, serve):
    site = serve({"/robots.txt": text("User-agent: *\nCrawl-delay: 600")})
    run = user.start_crawl(site.url)
    wait_until(lambda: "one request every 600 s" in run.output or run.process.poll() is not None)
    assert "Stopped 1 worker" in user.run("searchcrawler", "stop")
    assert site.paths == []


def test_a_host_that_goes_down_keeps_its_urls_for_the_next_run(user, serve):
    pages = {f"/{n}": f"<p>{word(n)}</p>" for n in range(60)}
    site = serve(pages)
    healthy = dict(site.pages)
    site.pages = {"*": lambda seen: healthy[seen.path] if len(site.seen) < 12 else Reply(status=502)}
    assert re.search(r"\d\d URLs remain queued", user.crawl(site.url))
    assert user.status()["urls"]["failed"] == 0
    assert len(site.paths) < 45
    assert "502" in user.why(f"{site.origin}/59").reason
    site.pages = healthy
    user.crawl(site.url)
    assert len(user.indexed()) == 61


def test_many_broken_pages_are_not_taken_for_an_outage(user, serve):
    site = serve({"/": links(*range(6), "/good"), "/good": "<p>good</p>", "*": Reply(status=500)})
    assert "is complete" in user.crawl(site.url, concurrency=8)
    assert user.indexed() == ["/", "/good"]
    assert site.count("/3") == 4

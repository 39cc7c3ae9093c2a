"""A worker whose clock is wrong holds up no other worker and no later run."""

import time

import pytest

from searchcrawler.crawl.state import load_history
from tests.support.site import text, tree

DAY = 86_400


def clock_off_by(user, seconds):
    folder = user.folder / "clock"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(
        f"import time\nreal = time.time\ntime.time = lambda: real() + {seconds}\n"
    )
    return {"PYTHONPATH": str(folder)}


@pytest.mark.parametrize("offset", [DAY, -DAY])
def test_the_next_run_visits_every_page_and_reads_robots_txt_again(user, serve, offset):
    site = serve(tree(5))
    user.crawl(site.url, delay=0.01, env=clock_off_by(user, offset))
    site.seen.clear()
    site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /p/4")
    assert "is complete" in user.crawl(site.url, delay=0.01)
    assert sorted(set(site.paths)) == ["/", "/p/1", "/p/2", "/p/3"]


@pytest.mark.parametrize("offset", [2 * DAY, -2 * DAY])
def test_a_fleet_fetches_each_page_once_and_has_one_history(user, serve, redis_url, offset):
    user.env["SEARCHQ_REDIS_URL"] = redis_url
    site, started = serve(tree(60)), time.time()
    runs = [user.start_crawl(site.url, delay=0.1, env=env) for env in ({}, clock_off_by(user, offset))]
    for run in runs:
        run.ends()
    assert len(site.paths) == 60
    assert site.count("/robots.txt") <= 2
    with user.stores() as stores:
        times = [sample.at for sample in load_history(stores.frontier)]
    assert started - 60 < min(times) < max(times) < time.time() + 60

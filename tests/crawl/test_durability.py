"""No page is lost, however a crawl ends. In these sites each page has a single inlink."""

import os
import pty
import resource
import signal
import subprocess
from collections import Counter
from contextlib import suppress

import pytest

from tests.support.site import Reply, links, tree, word
from tests.support.user import wait_until


def test_a_crawl_that_is_killed_again_and_again_loses_nothing(user, serve):
    site = serve(tree(900), wait=0.01)
    for requests in (30, 300, 600):
        run = user.start_crawl(site.url)
        wait_until(lambda: len(site.paths) >= requests)  # noqa: B023
        run.kill()
    assert user.status()["workers"] == []
    assert "Resuming" in user.crawl(site.url)
    assert user.indexed() == sorted(site.pages)
    assert user.finds(word(899)) == ["/p/899"]
    assert site.count("/") <= 2


@pytest.mark.parametrize("how", ["interrupt", "stop"])
def test_a_stopped_crawl_resumes_with_nothing_fetched_twice(user, serve, how):
    site = serve(tree(400), wait=0.1)
    run = user.start_crawl(site.url)
    wait_until(lambda: len(site.paths) >= 20)
    if how == "interrupt":
        run.process.send_signal(signal.SIGINT)
    else:
        assert "Stopped 1 worker" in user.run("searchcrawler", "stop")
    assert "remain queued" in run.ends()
    assert user.indexed() == sorted(site.paths)
    site.wait = 0
    user.crawl(site.url)
    assert sorted(site.paths) == user.indexed() == sorted(site.pages)


def test_stopping_does_not_wait_for_a_download_that_hangs(user, serve):
    site = serve({"/hangs": Reply("<p>late</p>", wait=100)})
    run = user.start_crawl(site.url, settings={"DOWNLOAD_TIMEOUT": 600})
    wait_until(lambda: site.count("/hangs"))
    run.process.send_signal(signal.SIGTERM)
    assert "1 URL remains queued" in run.ends()
    assert site.in_flight == 1


def test_a_full_disk_is_an_error_that_loses_nothing(user, serve):
    site = serve(tree(500))

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    output = user.start("scrapy", "crawl", "web", "-a", f"seed={site.url}", preexec_fn=small_disk).ends(1)
    assert "free space" in output
    assert 0 < len(site.paths) < 500
    user.crawl(site.url)
    assert user.indexed() == sorted(site.pages)


def test_pages_can_be_found_while_the_crawl_runs_and_a_second_process_joins_it(user, serve):
    site = serve(tree(200), wait=0.2)
    first = user.start_crawl(site.url)
    wait_until(lambda: len(site.paths) > 8)
    second = user.start_crawl()
    wait_until(lambda: len(user.status()["workers"]) == 2)
    assert site.url in user.run("searchq", word(0))
    site.wait = 0
    assert "is complete" in first.ends()
    assert "Joining" in second.ends()
    assert Counter(site.paths) == Counter(user.finds("about"))
    assert len(site.paths) == 200


def test_a_terminal_shows_live_progress(user, serve):
    site = serve({"/": links("/a"), "/a": Reply("<p>slow</p>", wait=2)})
    screen, terminal = pty.openpty()
    subprocess.run(
        ["searchcrawler", "crawl", site.url], env=user.env, stdout=terminal, stderr=terminal, check=True
    )
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as output:
        while chunk := output.read(4096):
            shown += chunk
    assert b"\r1 indexed, 1 queued, 0 failed, " in shown

"""What the pipelines leave in an item is what is stored, exported and searched."""

import json

import pytest

from tests.scrapy_project.conftest import Developer, enabled
from tests.support.site import Reply, links, tree
from tests.support.user import wait_until

MINE = enabled("ITEM_PIPELINES", "Mine")
REDACT = """
class Mine:
    def process_item(self, item):
        item.text = item.text.replace("hunter2", "[a secret that was taken out]")
        return item
"""
STAFF = (
    '<title>Staff</title><h2 id="desk">Desk hunter2</h2><p>The code is hunter2.</p>'
    '<dl><dt id="key-hunter2">hunter2</dt><dd>See <a href="/other?key=hunter2">hunter2</a></dd></dl>'
    '<h2 id="garden">Garden</h2><p>We grow quince.</p>'
)


def tagged(body):
    return Reply(body, headers={"ETag": '"1"'})


def statuses(site, path):
    return [seen.status for seen in site.seen if seen.path == path]


@pytest.mark.parametrize("order", [0, 5000])
def test_a_redaction_holds_everywhere_and_sections_survive_it(developer, user, serve, order):
    site = serve({"/": STAFF})
    developer.write(REDACT)
    log = user.crawl(site.url, deny="other", settings=enabled("ITEM_PIPELINES", "Mine", order=order))
    assert user.finds("hunter2") == []
    assert "hunter2" not in user.run("searchcrawler", "export")
    assert [(hit["link"], hit["section"]) for hit in developer.hits("quince")] == [
        (f"{site.url}#garden", "Garden")
    ]
    assert developer.hits("code")[0]["section"] == "Desk [a secret that was taken out]"
    assert "1 new" in log


def test_a_pipeline_fills_fields_from_the_response_and_all_is_cleaned(any_user, serve):
    developer, site = Developer(any_user), serve({"/": '<p>Kites</p><p class="by">Noor</p>'})
    developer.write("""
        import datetime
        class Mine:
            def process_item(self, item):
                item.fields |= {"author": item.response.css(".by::text").get(), "tag": ["bird", 7], "none": None}
                item.title, item.description = " Red\\x1b[2J  kites ", "About\\nkites"
                item.date, item.type, item.lang = datetime.date(2024, 5, 17), "Note", "en-GB"
                item.text += "\\n\\n  Added\\x00 line "
                return item
    """)
    any_user.crawl(site.url, settings=MINE | {"FEEDS": '{"items.jsonl": {"format": "jsonl"}}'})
    [hit] = developer.hits("added author:noor tag:7 type:note after:2023")
    assert hit["fields"] == {"author": ["Noor"], "tag": ["bird", "7"]}
    assert json.loads((any_user.folder / "items.jsonl").read_text()) == {
        "url": site.url,
        "title": "Red[2J kites",
        "text": "Kites\nNoor\nAdded line",
        "lang": "en",
        "description": "About kites",
        "date": "2024-05-17",
        "type": "note",
        "fields": {"author": "Noor", "tag": ["bird", "7"]},
    }
    assert developer.exported()["/"]["text"] == "Kites\nNoor\nAdded line"


def test_whatever_a_pipeline_does_with_an_item_its_page_has_an_outcome(developer, user, serve):
    developer.write("""
        class Mine:
            async def process_item(self, item):
                match item.url.rpartition("/")[2]:
                    case "copied": return dataclasses.replace(item, text="edited")
                    case "new": return PageItem(item.url, text="edited too")
                    case "dict": return {"url": item.url, "text": "edited as well"}
                    case "dropped": raise DropItem("a draft")
                    case "broken": 1 / 0
                    case "forgotten": return None
                    case "moved": item.url += "/elsewhere"
                    case "dated": item.date = "last week"
                    case "cancelled": raise asyncio.CancelledError
                    case "hanging": await asyncio.Event().wait()
                    case "noindex": print("it saw a page that is marked noindex")
                return item
    """)
    reasons = {
        "dropped": "a draft",
        "broken": "ZeroDivisionError",
        "forgotten": "Return the item",
        "moved": "leave it as it is",
        "dated": "ISO 8601",
        "cancelled": "was cancelled",
        "hanging": "COMPONENT_TIMEOUT",
    }
    pages = {f"/{name}": f"<p>private {name}</p>" for name in ("copied", "new", "dict", *reasons)}
    pages["/broken"] += links("/behind")
    site = serve(pages | {"/noindex": '<meta name="robots" content="noindex"><p>private</p>'})
    site.pages["/behind"] = "<p>reached</p>"
    log = user.crawl(site.url, settings=MINE | {"COMPONENT_TIMEOUT": 2})
    assert user.finds("edited OR reached") == ["/behind", "/copied", "/dict", "/new"]
    assert user.finds("private") == []
    assert [
        name for name, words in reasons.items() if words not in user.why(f"{site.origin}/{name}").reason
    ] == []
    assert "ZeroDivisionError: division by zero (mine.py, line" in log
    assert "private" not in log
    assert "it saw" not in log


def test_a_slow_pipeline_is_not_blamed_for_the_pages_that_wait_for_it(developer, user, serve):
    developer.write("""
        class Mine:
            lock = asyncio.Lock()
            async def process_item(self, item):
                async with self.lock:
                    await asyncio.sleep(0.2)
                return item
    """)
    site = serve(tree(25, fan_out=25))
    user.crawl(site.url, settings=MINE | {"COMPONENT_TIMEOUT": 2})
    assert len(user.indexed()) == 25


def test_a_stop_does_not_wait_for_a_pipeline_that_hangs(developer, user, serve):
    developer.write("""
        class Mine:
            async def process_item(self, item):
                print("stuck", flush=True)
                await asyncio.Event().wait()
    """)
    run = user.start_crawl(serve({}).url, settings=MINE | {"COMPONENT_TIMEOUT": 600})
    wait_until(lambda: "stuck" in run.output)
    run.process.terminate()
    assert "1 URL remains queued" in run.ends()


def test_a_refresh_downloads_a_page_again_only_when_what_reads_it_has_changed(developer, user, serve):
    site = serve({"/": tagged("<p>The code is hunter2.</p>")})
    user.crawl(site.url)
    user.crawl(site.url)
    developer.write(REDACT)
    assert "1 changed" in user.crawl(site.url, settings=MINE)
    assert user.finds("hunter2") == []
    user.crawl(site.url, settings=MINE)
    developer.write(f"{REDACT}# the same result from other code")
    assert "1 unchanged" in user.crawl(site.url, settings=MINE)
    user.crawl(site.url, settings=MINE)
    user.crawl(site.url, settings=MINE | {"MY_SECRETS": "more"})
    assert statuses(site, "/") == [200, 304, 200, 304, 200, 304, 200]


def test_a_resume_downloads_nothing_again_for_a_new_pipeline(developer, user, serve):
    site = serve({path: tagged(body) for path, body in tree(8).items()})
    user.crawl(site.url, max_pages=3)
    developer.write(REDACT)
    user.crawl(site.url, settings=MINE)
    assert sorted(site.paths) == sorted(site.pages)


def test_a_stored_page_that_a_pipeline_now_drops_leaves_the_index(developer, user, serve):
    site = serve({"/draft": tagged("<p>draft</p>"), "/final": tagged("<p>final</p>")})
    user.crawl(site.url)
    developer.write("""
        class Mine:
            def process_item(self, item):
                if "draft" in item.text:
                    raise DropItem("a draft")
                return item
    """)
    assert "1 removed" in user.crawl(site.url, settings=MINE)
    assert user.indexed() == ["/", "/final"]


def test_a_worker_without_the_crawls_pipelines_cannot_join_it(developer, user, serve):
    site = serve(tree(500), wait=0.5)
    developer.write(REDACT)
    user.start_crawl(site.url, settings=MINE)
    wait_until(lambda: site.paths)
    assert "another spider, middleware or pipeline" in user.crawl(status=2)


@pytest.mark.parametrize("value", ["re.compile('a' * 300 + '{}')", "{{1: {{'x', 'y', '{}'}}, 2: object()}}"])
def test_any_setting_of_ones_own_counts_by_its_value(developer, serve, value):
    site = serve({"/": tagged("<p>same</p>")})
    developer.write("""
        import os, re
        class Mine(WebSpider):
            name = "mine"
            custom_settings = {"MINE": eval(os.environ["MINE"])}
    """)
    for changing in "aab":
        developer.user.env["MINE"] = value.format(changing)
        developer.runspider(site)
    assert statuses(site, "/") == [200, 304, 200]


def test_a_link_text_that_was_taken_out_is_not_stored_with_its_request(developer, user, serve):
    site = serve({"/": '<p>Ask <a href="/a">hunter2</a></p>', "/a": "<p>reached</p>"})
    developer.write(
        f"{REDACT}class Spider(WebSpider):\n    name = 'mine'\n    rules = [Rule(callback='parse_page')]"
    )
    developer.runspider(site, "-s", f"ITEM_PIPELINES={MINE['ITEM_PIPELINES']}")
    with user.stores() as stores:
        [(url, request)] = stores.index.visits([site.url])[site.url].followed
    assert (user.finds("reached"), url, "hunter2" in request) == (["/a"], f"{site.origin}/a", False)


def test_a_signal_handler_that_hangs_does_not_hold_its_page(developer, user, serve):
    developer.write("""
        from scrapy import signals
        class Mine:
            @classmethod
            def from_crawler(cls, crawler):
                crawler.signals.connect(cls.scraped, signals.item_scraped)
                return cls()
            @staticmethod
            async def scraped(item):
                await asyncio.Event().wait()
    """)
    log = user.crawl(serve(tree(2)).url, settings=enabled("EXTENSIONS", "Mine") | {"COMPONENT_TIMEOUT": 1})
    assert "A signal handler did not return" in log
    assert user.indexed() == ["/", "/p/1"]


@pytest.mark.parametrize(("method", "status"), [("open_spider", 2), ("close_spider", 1)])
def test_a_pipeline_that_never_opens_or_closes_is_a_failure(developer, user, serve, method, status):
    developer.write(f"class Mine:\n    async def {method}(self):\n        await asyncio.Event().wait()")
    log = user.crawl(serve({}).url, settings=MINE | {"COMPONENT_TIMEOUT": 1}, status=status)
    assert f"{method} did not return in 10 s" in log


def test_a_stop_ends_a_process_whose_spider_never_closes(developer, serve):
    developer.write(
        "class Mine(WebSpider):\n    name = 'mine'\n    async def closed(self, reason): await asyncio.Event().wait()"
    )
    run = developer.start(serve({}), "-s", "COMPONENT_TIMEOUT=2")
    wait_until(lambda: "is complete" in run.output)
    run.process.terminate()
    assert "did not open or close" in run.ends(1)


def test_a_feed_that_cannot_be_written_is_a_failure(user, serve, tmp_path):
    (tmp_path / "items.jsonl").mkdir()
    user.run("scrapy", "crawl", "web", "-a", f"seed={serve({}).url}", "-O", "items.jsonl", status=1)
    assert user.indexed() == ["/"]

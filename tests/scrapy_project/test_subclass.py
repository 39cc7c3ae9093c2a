"""A subclass of WebSpider, with rules, callbacks and arguments of its own."""

import json
import signal

import pytest

from tests.scrapy_project.conftest import Developer
from tests.support.site import Reply, links, redirect, text, tree
from tests.support.user import wait_until

MINE = "class Mine(WebSpider):\n    name = 'mine'\n"


def tagged(pages):
    return {path: Reply(body, headers={"ETag": '"1"'}) for path, body in pages.items()}


def with_rules(*rules):
    return f"{MINE}    rules = [{', '.join(rules)}]\n"


def test_its_rules_hold_for_links_sitemaps_and_redirects_on_every_run(any_user, serve):
    developer = Developer(any_user)
    home = f'<nav>{links("/a", "/private", "/hop")}<a href="/sponsor" rel="nofollow">x</a></nav>{links("/aside")}'
    site = serve(
        tagged({"/": home, "/a": "<p>a</p>", "/listed": "<p>listed</p>"}) | {"/hop": redirect("/private/2")}
    )
    site.pages["/sitemap.xml"] = text(f"{site.origin}/listed\n{site.origin}/private/3\n{site.origin}/aside\n")
    developer.write(
        with_rules(
            "Rule(LinkExtractor(deny='private', restrict_css='nav'), 'parse_page', follow=True)",
            "Rule(LinkExtractor(allow='listed'), 'parse_page')",
        )
    )
    developer.runspider(site)
    assert "3 unchanged" in developer.runspider(site)
    assert set(site.paths) == {"/", "/a", "/hop", "/listed"}
    assert [seen.status for seen in site.seen if seen.path == "/a"] == [200, 304]
    any_user.run("searchcrawler", "delete", "-y", f"{site.origin}/a")
    developer.runspider(site)
    assert any_user.indexed() == ["/", "/a", "/listed"]


def test_changed_rules_reach_the_urls_that_are_already_known(developer, user, serve):
    site = serve(tagged({"/": links("/a", "/b", "/private"), "/a": "a", "/b": "b", "/private": "c"}))
    user.crawl(site.url)
    site.seen.clear()
    developer.write(with_rules("Rule(LinkExtractor(allow='/a$', deny='private'), 'parse_page')"))
    developer.runspider(site)
    assert set(site.paths) == {"/", "/a"}
    assert user.indexed() == ["/", "/a", "/b"]
    assert "No rule of the spider" in user.why(f"{site.origin}/b").reason


def test_each_rule_has_its_own_callback_errback_and_hooks(developer, user, serve, tmp_path):
    developer.write("""
        class Mine(WebSpider):
            name = "mine"
            rules = [
                Rule(LinkExtractor("/list")),
                Rule(LinkExtractor("/item"), "parse_item", {"kind": "toy"}, errback="failed",
                     process_links=lambda links: links[:2], process_request="sign"),
            ]
            def sign(self, request, response):
                return request.replace(headers={"X-Signed": "yes"})
            def parse_item(self, response, kind):
                yield {"label": response.meta["link_text"], "depth": response.meta["depth"]}
                for item in self.parse_page(response):
                    item.fields = {"kind": kind, "shop": self.shop}
                    yield item
            def failed(self, failure):
                yield {"lost": failure.value.response.status}
    """)
    site = serve(
        {"/": links("/list"), "/list": links("/item1", "/item2", "/item3"), "/item1": links("/list2")}
    )
    developer.runspider(site, "-O", "items.jsonl", shop="north")
    assert sorted(site.paths) == ["/", "/item1", "/item2", "/list"]
    assert {seen.path for seen in site.seen if seen.headers["X-Signed"]} == {"/item1", "/item2"}
    assert (user.indexed(), user.finds("kind:toy shop:north")) == (["/", "/item1"], ["/item1"])
    others = [item for item in map(json.loads, (tmp_path / "items.jsonl").open()) if "url" not in item]
    assert sorted(others, key=len) == [{"lost": 404}, {"label": "more", "depth": 2}]


def test_a_callbacks_requests_survive_a_stop_and_follow_a_changed_listing(developer, user, serve):
    developer.write("""
        class Mine(WebSpider):
            name = "mine"
            rules = []
            async def start(self):
                yield Request(self.api, self.parse_list)
            async def parse_list(self, response):
                return [response.follow(one["url"], self.parse_one, cb_kwargs=one) for one in response.json()]
            def parse_one(self, response, url, price):
                yield PageItem(response.url, text=response.json()["text"], type="json", fields={"price": price})
    """)

    def listing(price):
        return Reply(json.dumps([{"url": "/1", "price": price}]), type="application/json")

    site = serve(
        {"/": listing(10), "/1": Reply('{"text": "kite"}', type="application/json", headers={"ETag": "1"})}
    )
    developer.runspider(None, api=site.url, max_pages=1)
    assert "belongs to the spider 'mine'" in user.crawl(status=2)
    developer.runspider(None, api=site.url)
    assert (site.paths, user.finds("kite price:10")) == (["/", "/1"], ["/1"])
    site.pages["/"] = listing(12)
    developer.runspider(None, api=site.url)
    assert user.finds("kite price:12") == ["/1"]


def test_start_urls_and_attributes_are_the_defaults_of_its_options(developer, user, serve):
    site, other = serve(tree(13)), serve({})
    site.pages["/"] += links(other.url.replace("127.0.0.1", "localhost"))
    developer.write(
        f"{MINE}    start_urls = ['{site.url}']\n    max_depth = 1\n    scope = 'web'\n    allowed_domains = ['127.0.0.1']"
    )
    developer.runspider(None)
    assert len(user.indexed()) == 4
    assert "allowed_domains" in user.why(other.url.replace("127.0.0.1", "localhost")).reason
    developer.runspider(None, max_depth=2)
    assert len(user.indexed()) == 13


def test_a_slow_start_is_waited_for_and_an_endless_one_ends_at_the_limit(developer, user, serve):
    site = serve({"*": "<p>page</p>"})
    developer.write(f"""
        class Mine(WebSpider):
            name = "mine"
            rules = []
            async def start(self):
                for n in range(int(self.count)):
                    yield Request(f"{site.origin}/{{n}}")
                    await asyncio.sleep(float(self.pause))
    """)
    developer.runspider(None, count=2, pause=2.5)
    assert site.paths == ["/0", "/1"]
    assert "Reached max_pages" in developer.runspider(None, count=10**9, pause=0.01, max_pages=5)


def test_an_error_in_a_callback_costs_that_page_and_not_its_links(developer, user, serve):
    developer.write("""
        class Mine(WebSpider):
            name = "mine"
            async def parse_page(self, response):
                if response.url.endswith("/p/1"):
                    raise KeyError("price")
                if response.url.endswith("/p/2"):
                    await asyncio.Event().wait()
                return super().parse_page(response)
    """)
    site = serve(tree(7) | {"/film": Reply(b"\0", type="video/mp4")})
    site.pages["/"] += links("/film")
    log = developer.runspider(site, "-s", "COMPONENT_TIMEOUT=2")
    assert user.indexed() == ["/", "/p/3", "/p/4", "/p/5", "/p/6"]
    assert "KeyError: 'price' (mine.py, line" in log
    assert "video/mp4" in user.why(f"{site.origin}/film").reason
    assert "did not return" in user.why(f"{site.origin}/p/2").reason


def test_a_callback_can_close_the_spider_and_its_page_stays_queued(developer, user, serve):
    developer.write(f"{MINE}    def parse_page(self, response):\n        raise CloseSpider('enough')")
    site = serve({"/": "<p>alone</p>"})
    assert "Stopped" in developer.runspider(site)
    assert user.why(site.url).status == "queued"


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ("FormRequest(url, formdata={'a': 'b'})", "only a GET"),
        ("Request(url, cookies={'id': 's3cret'})", "credentials=FILE"),
        ("Request(url, meta={'proxy': 'http://me:s3cret@localhost:1'})", "credentials=FILE"),
        ("Request(url, headers={'X-Api-Key': 's3cret'})", "credentials=FILE"),
        ("Request(url, meta={'response': response})", "is not JSON"),
        ("Request(url, lambda response: None)", "not a method of the spider"),
    ],
)
def test_a_request_that_cannot_be_stored_is_an_error_that_loses_nothing(
    developer, user, serve, request_, words
):
    developer.write(
        f"{MINE}    def parse_page(self, response):\n        url = response.url + 'a'\n        yield {request_}"
    )
    site = serve({})
    log = developer.runspider(site, status=2)
    assert words in log
    assert "s3cret" not in log
    assert (site.paths, user.why(site.url).status) == (["/"], "queued")


def test_it_has_the_same_exit_status_and_stop_as_the_web_spider(developer, user, serve):
    developer.write(MINE)
    assert "404 Not Found" in developer.runspider(serve({"/": Reply(status=404)}), status=1)
    assert "Did you mean 'max_pages'" in developer.runspider(serve({}), max_page=1, status=2)
    site = serve({"/hangs": Reply("<p>late</p>", wait=100)})
    run = developer.start(site, "-s", "DOWNLOAD_TIMEOUT=600")
    wait_until(lambda: site.count("/hangs"))
    run.process.send_signal(signal.SIGINT)
    assert "1 URL remains queued" in run.ends()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("rules = [Rule(callback='parse_pgae')]", "no such method"),
        ("def __init__(self, **given): 1 / 0", "ZeroDivisionError"),
        ("async def start(self): yield 1 / 0", "start() raised ZeroDivisionError"),
    ],
)
def test_a_spider_that_cannot_start_says_why(developer, serve, body, words):
    developer.write(f"{MINE}    {body}")
    assert words in developer.runspider(serve({}), status=2)


def test_it_runs_in_a_project_that_scrapy_made_with_that_projects_settings(user, serve, tmp_path):
    user.run("scrapy", "startproject", "shop", ".")
    (tmp_path / "shop/spiders/mine.py").write_text(f"from searchcrawler.spiders.web import WebSpider\n{MINE}")
    site = serve(tree(2))
    user.run("scrapy", "crawl", "mine", "-a", f"seed={site.url}")
    assert user.indexed() == ["/", "/p/1"]
    assert site.least_gap() > 0.8  # the template sets DOWNLOAD_DELAY = 1
    user.run("scrapy", "crawl", "mine", "-a", f"seed={site.origin}/absent", "-a", "delay=0", status=1)


@pytest.mark.parametrize("process", ["CrawlerProcess", "AsyncCrawlerProcess"])
def test_it_runs_from_a_script(developer, user, serve, process):
    site = serve(tree(4))
    developer.write(f"""
        from scrapy.crawler import {process}
        process = {process}()
        crawler = process.create_crawler(WebSpider)
        process.crawl(crawler, seed=["{site.url}"], max_depth=1)
        process.start()
        print("stats:", *map(crawler.stats.get_value, ["searchcrawler/exit_status", "searchcrawler/new", "finish_reason"]))
    """)
    assert "stats: 0 4 finished" in user.run("python", "mine.py")


def test_a_page_item_from_another_requests_callback_is_an_error(developer, serve):
    developer.write("""
        class Mine(WebSpider):
            name = "mine"
            rules = []
            def parse_start_url(self, response):
                [self.item] = self.parse_page(response)
                yield response.follow("/more", self.parse_more)
            def parse_more(self, response):
                yield self.item
    """)
    assert "Yield it from its own" in developer.runspider(serve({"/more": "<p>more</p>"}), status=2)


def test_a_callback_of_ones_own_gets_a_sitemap_that_it_asked_for(developer, user, serve):
    developer.write("""
        class Mine(WebSpider):
            name = "mine"
            rules = []
            async def start(self):
                yield Request(self.seed + "list.xml", self.parse_list, meta={"dont_retry": True})
            def parse_list(self, response):
                return response.follow_all(response.css("loc::text").getall(), self.parse_page, meta=response.meta)
    """)
    site = serve({"/a": "<p>a</p>", "/broken": Reply(status=500)})
    site.pages["/list.xml"] = Reply("<urlset><loc>/a</loc><loc>/broken</loc></urlset>", type="text/xml")
    developer.runspider(site)
    assert (user.indexed(), site.count("/broken")) == (["/a"], 1)

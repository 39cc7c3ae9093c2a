"""A user's middlewares work, and none can hang a crawl or make it impolite."""

import ssl

import pytest
import trustme

from tests.scrapy_project.conftest import enabled
from tests.support.site import Reply, links, redirect, text, tree

MINE = enabled("DOWNLOADER_MIDDLEWARES", "Mine")
STOCK = "scrapy.downloadermiddlewares"


def test_scrapys_own_retry_and_redirect_middlewares_keep_to_the_hosts_pace(user, serve):
    busy = Reply(status=503, headers={"Retry-After": "2"})
    site = serve(
        {"/busy": [busy, "<p>found</p>"], "/broken": Reply(status=500), "/hop": redirect("/end", 301)}
    )
    site.pages["/end"] = "<p>found too</p>"
    stock = (f"{STOCK}.retry.RetryMiddleware", f"{STOCK}.redirect.RedirectMiddleware")
    user.crawl(site.url, settings=enabled("DOWNLOADER_MIDDLEWARES", *stock) | {"RETRY_HTTP_CODES": "500,503"})
    assert user.finds("found") == ["/busy", "/end"]
    assert site.least_gap("/busy") >= 2
    assert site.count("/broken") == 4


def test_whatever_a_downloader_middleware_does_its_url_has_an_outcome(developer, user, serve):
    developer.write("""
        from scrapy.http import HtmlResponse
        class Mine:
            async def process_request(self, request):
                match request.url.rpartition("/")[2]:
                    case "ignored": raise IgnoreRequest("not today")
                    case "broken": 1 / 0
                    case "hanging": await asyncio.Event().wait()
                    case "looping": return request.copy()
                    case "elsewhere": return Request(request.url + "2")
                    case "made" | "forbidden": return HtmlResponse(request.url, body=b"<p>found made</p>")
                    case "replaced" if not request.meta.get("done"):
                        return request.replace(headers={"X-Word": "found"}, meta={"done": True})
            def process_response(self, request, response):
                match request.url.rpartition("/")[2]:
                    case "refused": raise IgnoreRequest("seen enough")
                    case "endless": return Request(request.url)
                    case "edited": return response.replace(body=b"<p>found edited</p>")
                    case "second" if "X-Word" not in request.headers:
                        return request.replace(headers={"X-Word": "found"})
                return response
    """)
    reasons = {
        "ignored": "not today",
        "broken": "ZeroDivisionError",
        "hanging": "COMPONENT_TIMEOUT",
        "looping": "replaced the request",
        "refused": "seen enough",
        "endless": "asked for a retry",
        "forbidden": "robots.txt",
        "elsewhere": "elsewhere2",
    }
    names = ("made", "replaced", "edited", "second", *reasons)
    site = serve({"/": links(*names), "*": lambda seen: f"<p>{seen.headers['X-Word']} {seen.path}</p>"})
    site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /forbidden")
    user.crawl(site.url, settings=MINE | {"COMPONENT_TIMEOUT": 2})
    assert user.finds("found") == ["/edited", "/made", "/replaced", "/second"]
    assert [
        name for name, words in reasons.items() if words not in user.why(f"{site.origin}/{name}").reason
    ] == []
    assert [site.count(path) for path in ("/replaced", "/endless", "/elsewhere2")] == [1, 4, 1]


def test_a_middleware_that_drops_robots_txt_keeps_the_crawl_out_and_is_named(developer, user, serve):
    developer.write("class Mine:\n    def process_request(self, request):\n        raise IgnoreRequest")
    site = serve({})
    assert "robots.txt must be fetched first" in user.crawl(site.url, settings=MINE, status=1)
    assert site.seen == []


def test_a_spider_middleware_sees_each_request_and_can_filter_or_recover(developer, user, serve):
    developer.write("""
        class Mine:
            def process_spider_input(self, response):
                assert response.css("title")
                if response.url.endswith("/p/3"):
                    raise ValueError("unreadable")
            async def process_spider_output(self, response, result):
                async for one in result:
                    if not one.url.endswith("/p/1" if isinstance(one, PageItem) else "/p/2"):
                        yield one
            def process_spider_exception(self, response, exception):
                if isinstance(exception, ValueError):
                    return [PageItem(response.url, text="recovered")]
    """)
    site = serve({path: Reply(body, headers={"ETag": '"1"'}) for path, body in tree(7).items()})
    site.pages["/sitemap.xml"] = Reply(f"<urlset><title/><url><loc>{site.origin}/p/2</loc></url></urlset>")
    for _ in range(2):
        assert "ERROR" not in user.crawl(site.url, settings=enabled("SPIDER_MIDDLEWARES", "Mine"))
    assert user.indexed() == ["/", "/p/3", "/p/4", "/p/5", "/p/6"]
    assert user.finds("recovered") == ["/p/3"]
    assert "/p/2" not in site.paths


@pytest.mark.parametrize("with_scrapys", [False, True])
def test_a_proxy_in_meta_carries_every_request_and_the_guard_holds(developer, user, serve, with_scrapys):
    inner, proxy = serve({}), serve({})
    proxy.pages["http://wiki.invalid/"] = f"<p>proxied</p>{links(inner.url, proxy.url)}"
    address = proxy.origin.replace("//", "//me:pr0xy@")
    developer.write(
        f"class Mine:\n    def process_request(self, request):\n        request.meta['proxy'] = '{address}'"
    )
    stock = [f"{STOCK}.httpproxy.HttpProxyMiddleware"] * with_scrapys
    settings = enabled("DOWNLOADER_MIDDLEWARES", "Mine", *stock)
    user.crawl("http://wiki.invalid/", scope="web", delay=0, settings=settings)
    assert user.finds("proxied") == ["/"]
    assert proxy.paths == [f"http://wiki.invalid/{path}" for path in ("robots.txt", "", "sitemap.xml")]
    assert all(seen.headers["Proxy-Authorization"] for seen in proxy.seen)
    assert all("private address" in user.why(url).reason for url in (inner.url, proxy.url))


def test_a_proxys_password_never_reaches_a_site(developer, user, serve, tmp_path):
    ca, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    ca.issue_cert("127.0.0.1").configure_cert(context)
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    sites = [serve({}), serve({}, tls=context)]
    headers = {"DEFAULT_REQUEST_HEADERS": '{"Proxy-Authorization": "Basic eA==", "X-Team": "docs"}'}
    user.crawl(" ".join(site.url for site in sites), ca_file="ca.pem", settings=headers)
    sent = {
        (seen.headers["X-Team"], seen.headers["Proxy-Authorization"]) for site in sites for seen in site.seen
    }
    assert sent == {("docs", None)}


def test_a_components_own_download_meets_the_guard_and_robots_txt(developer, user, serve):
    inner = serve({})
    site = serve(
        {"/": "<p>home</p>", "/hop": redirect("/data"), "/data": Reply("found", type="application/json")}
    )
    site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /staff")
    developer.write(f"""
        class Mine:
            @classmethod
            def from_crawler(cls, crawler):
                cls.crawler = crawler
                return cls()
            async def process_item(self, item):
                for url in ("{inner.url}", "{site.origin}/staff", "{site.origin}/hop"):
                    try:
                        item.text += " " + (await self.crawler.engine.download_async(Request(url))).text
                    except IgnoreRequest:
                        item.text += " refused"
                return item
    """)
    user.crawl(site.url, settings=enabled("ITEM_PIPELINES", "Mine"))
    assert developer.exported()["/"]["text"] == "home refused refused found"
    assert (inner.seen, site.count("/staff")) == ([], 0)


def test_a_delay_longer_than_the_component_timeout_is_not_taken_for_a_hang(user, serve):
    site = serve({"/robots.txt": redirect("/rules"), "/rules": text(""), "/": "<p>patient</p>"})
    user.crawl(site.url, delay=2.5, max_depth=0, settings={"COMPONENT_TIMEOUT": 1})
    assert user.finds("patient") == ["/"]


def test_a_middleware_that_makes_every_response_keeps_robots_txt_and_its_own_encoding(developer, user):
    developer.write("""
        from scrapy.http import HtmlResponse
        PAGES = {
            "/robots.txt": "<html><body><pre>User-agent: *\\nDisallow: /staff</pre></body></html>",
            "/": '<meta charset="windows-1251"><p>Погода</p><a href="/staff">x</a>',
        }
        class Mine:
            def process_request(self, request):
                path = request.url.removeprefix("http://wiki.invalid")
                return HtmlResponse(request.url, body=PAGES.get(path, "<p>other</p>"), encoding="utf-8")
    """)
    user.crawl("http://wiki.invalid/", delay=0, settings=MINE)
    assert user.indexed() == user.finds("погода") == ["/"]


def test_scrapys_files_pipeline_keeps_to_the_crawl_delay(developer, user, serve, tmp_path):
    files = serve({"/robots.txt": text("User-agent: *\nCrawl-delay: 1"), "*": Reply(b"1", type="image/png")})
    site = serve({"/": "<p>home</p>"})
    developer.write(f"""
        class Mine(WebSpider):
            name = "mine"
            custom_settings = {{"ITEM_PIPELINES": {{"scrapy.pipelines.files.FilesPipeline": 1}}, "FILES_STORE": "files"}}
            def parse_page(self, response):
                if response.url == "{site.url}":
                    yield {{"file_urls": [f"{files.origin}/{{n}}.png" for n in range(3)]}}
    """)
    developer.runspider(None, seed=f"{site.url} {files.origin}/robots.txt", max_depth=0)
    times = [seen.at for seen in files.seen if seen.path.endswith(".png")]
    assert len(list(tmp_path.glob("files/full/*"))) == 3
    assert times[-1] - times[0] > 1.6
    assert files.count("/robots.txt") == 3  # for the crawl, as its seed, and for the pipeline

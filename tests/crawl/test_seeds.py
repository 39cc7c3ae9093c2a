"""Seeds, their scope and limits, and what one run leaves for the next."""

import json

from tests.support.servers import free_port
from tests.support.site import Reply, links, redirect, text, tree


def test_the_scope_is_the_seeds_folder_after_its_redirects(user, serve):
    site = serve({"/docs": redirect("/manual/", 301), "/manual/": links("a", "/shop"), "*": "<p>stoat</p>"})
    summary = user.crawl(f"{site.origin}/docs")
    assert site.paths == ["/docs", "/manual/", "/manual/a"]
    assert f"outside the scope, such as {site.origin}/shop" in summary
    assert "scope=path keeps it to" in user.why(f"{site.origin}/shop").reason


def test_a_seed_keeps_its_rules_until_a_run_gives_others(user, serve):
    pages = {"/": links("/a", "/tmp"), "/a": links("/b"), "/b": "<p>b</p>", "/tmp": "<p>tmp</p>"}
    site = serve({path: Reply(body, headers={"ETag": '"1"'}) for path, body in pages.items()})
    user.crawl(site.url, deny="tmp$", max_depth=1)
    user.crawl(site.url)
    assert set(site.paths) == {"/", "/a"}
    assert "deny=tmp$" in user.why(f"{site.origin}/tmp").reason
    user.crawl(site.url, deny="", max_depth="")
    assert user.indexed() == ["/", "/a", "/b", "/tmp"]
    user.crawl(site.url, deny="/b$", allow="/[ab]$")
    assert user.indexed() == ["/", "/a", "/tmp"]
    assert site.count("/tmp") == 1


def test_depth_is_the_shortest_way_even_when_a_longer_one_answers_first(user, serve):
    site = serve(
        {
            "/": links("/slow", "/fast"),
            "/slow": Reply(links("/meeting"), wait=1.5),
            "/fast": links("/detour"),
            "/detour": links("/meeting"),
            "/meeting": links("/last"),
            "/last": links("/too-far"),
        }
    )
    user.crawl(site.url, max_depth=3)
    assert "/last" in user.indexed()
    assert "/too-far" not in site.paths


def test_a_limit_lasts_one_run_and_a_new_seed_leaves_the_others_alone(user, serve):
    first, second = serve(tree(30)), serve(tree(5))
    assert "remain queued" in user.crawl(first.url, max_pages=7)
    assert len(first.paths) == len(user.indexed()) == 7
    user.run("searchcrawler", "crawl", second.url, "--max-depth", "1")
    assert (len(first.paths), len(second.paths)) == (7, 4)
    assert "Resuming" in user.crawl()
    assert sorted(first.paths) == sorted(first.pages)
    assert len(second.paths) == 4


def test_a_sitemap_can_be_the_seed_and_seeds_can_come_from_a_file(user, serve, tmp_path):
    listed, other = serve({"/a": "<p>a</p>"}), serve({"/b": "<p>b</p>"})
    listed.pages["/map.xml"] = Reply(
        f"<urlset><url><loc>{listed.origin}/a</loc></url></urlset>", type="text/xml"
    )
    (tmp_path / "seeds.txt").write_text(f"{listed.origin}/map.xml\n{other.origin}/b\n{other.origin}/dead\n")
    summary = user.crawl(seeds="seeds.txt")
    assert user.indexed() == ["/a", "/b"]
    assert f"The seed {other.origin}/dead gave nothing" in summary


def test_a_crawl_with_no_usable_seed_fails_and_says_why(user, serve):
    missing, private = (
        serve({"/": Reply(status=404)}),
        serve({"/robots.txt": text("User-agent: *\nDisallow: /")}),
    )
    unsure = serve({"/robots.txt": Reply(status=503)})
    summary = user.crawl(
        f"{missing.url} {private.url} {unsure.url} http://127.0.0.1:{free_port()}/", status=1
    )
    for words in (
        "404 Not Found",
        "'Disallow: /'",
        "503 Service Unavailable for robots.txt",
        "connection refused",
    ):
        assert words in summary
    assert private.paths == unsure.paths == []


def test_a_mistake_is_one_line_and_leaves_nothing_behind(user):
    assert user.crawl("example.invalid", max_page=3, status=2).count("\n") == 1
    assert "scrapy crawl web -a seed=" in user.run("searchq", "anything", status=2)
    assert "REDIS_URL" in user.crawl("example.invalid", settings={"REDIS_HOST": "127.0.0.1"}, status=2)
    assert "number of bytes" in user.crawl("example.invalid", settings={"DOWNLOAD_MAXSIZE": "32M"}, status=2)
    assert "DEBUG, INFO" in user.crawl("example.invalid", settings={"LOG_LEVEL": "debug"}, status=2)
    for wrong in ('{"absent.Pipeline": 500}', '{"json.Absent": 500}', '{"json.loads": "early"}'):
        assert "PYTHONPATH" in user.crawl("example.invalid", settings={"ITEM_PIPELINES": wrong}, status=2)
    assert "Give a seed" in user.crawl(status=2)


def test_a_pipeline_of_ones_own_can_retitle_drop_or_break_on_a_page(user, serve, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from scrapy.exceptions import DropItem\n"
        "class Mine:\n"
        "    def process_item(self, item):\n"
        "        if 'draft' in item.text: raise DropItem('a draft')\n"
        "        item.title = 'Ours ' + str(1 / len(item.title))\n"
        "        return item\n"
    )
    site = serve(
        {"/": f"<title>Home</title>draft {links('/a', '/b')}", "/a": "<title>A</title>x", "/b": "untitled"}
    )
    flags = ("-s", 'ITEM_PIPELINES={"mine.Mine": 500}', "-o", "items.jsonl", "--nolog")
    user.run("scrapy", "crawl", "web", "-a", f"seed={site.url}", *flags, env={"PYTHONPATH": str(tmp_path)})
    assert user.finds("title:ours") == ["/a"]
    assert "a draft" in user.why(site.url).reason
    assert "ZeroDivisionError" in user.why(f"{site.origin}/b").reason
    assert json.loads((tmp_path / "items.jsonl").read_text())["title"] == "Ours 1.0"


def test_a_refresh_stores_the_title_that_a_new_pipeline_gives_an_unchanged_page(user, serve, tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Mine:\n    def process_item(self, item):\n        item.title = 'Ours'\n        return item\n"
    )
    site = serve({"/": "<title>Theirs</title>Text."})
    mine = {"settings": {"ITEM_PIPELINES": '{"mine.Mine": 500}'}, "env": {"PYTHONPATH": str(tmp_path)}}
    user.crawl(site.url)
    assert "1 changed" in user.crawl(site.url, **mine)
    assert (user.finds("title:ours"), user.finds("title:theirs")) == (["/"], [])
    assert "1 unchanged" in user.crawl(site.url, **mine)


def test_another_scrapy_project_keeps_its_own_crawl_command(user, tmp_path):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = theirs\n")
    (tmp_path / "theirs.py").write_text(
        "import scrapy\nSPIDER_MODULES = ['theirs']\nTELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False\n"
        "class Web(scrapy.Spider):\n"
        "    name = 'web'\n"
        "    async def start(self):\n"
        "        yield {'whose': self.whose}\n"
    )
    user.run("scrapy", "crawl", "web", "-a", "whose=theirs", "-o", "items.jsonl")
    assert json.loads((tmp_path / "items.jsonl").read_text()) == {"whose": "theirs"}

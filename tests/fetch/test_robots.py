import pytest

from searchcrawler.extract.directives import header_directives
from searchcrawler.fetch.robots import MAX_ROBOTS_BYTES, Robots, decode_robots


def refusal(text, path):
    return Robots(text).refusal(f"https://example.com{path}")


@pytest.mark.parametrize(
    ("rules", "path", "line"),
    [
        ("disallow:/staff/ # private", "/staff/list", "Disallow: /staff/"),
        ("Disallow: /staff/", "/Staff/list", None),
        ("Disallow:", "/a", None),
        ("Disallow: /", "/robots.txt", None),
        ("Disallow: /\nAllow: /open", "/open/a", None),
        ("Allow: /a\nDisallow: /a/b", "/a/b", "Disallow: /a/b"),
        ("Disallow: /a\nAllow: /a", "/a", None),
        ("Disallow: /*q=", "/find?q=tea", "Disallow: /*q="),
        ("Disallow: /*q=", "/q/", None),
        ("Disallow: /*.pdf$", "/a.pdf", "Disallow: /*.pdf$"),
        ("Disallow: /*.pdf$", "/a.pdf?x", None),
        ("Disallow: /a$", "/a$b", None),
        ("Disallow: /a%2A", "/a*", "Disallow: /a%2A"),
        ("Disallow: /a%2A", "/ab", None),
        ("Disallow: /café", "/caf%C3%A9", "Disallow: /café"),
        ("Disallow: /%7ejoe", "/~joe", "Disallow: /%7ejoe"),
        ("Disallow: /a%2fb", "/a/b", None),
        ("Disallow: /caf%E9", "/caf%E9", "Disallow: /caf%E9"),
        ("Disallow: /\nAllow: /caf%E9", "/caf%E8", "Disallow: /"),
        ("Disallow: /a?", "/a%3F", None),
        ("Disallow: /\nAllow: /d/index.html", "/d/", "Disallow: /"),
        ("Disallow: //a", "//a", "Disallow: //a"),
    ],
)
def test_the_longest_matching_rule_decides(rules, path, line):
    assert refusal(f"User-agent: *\n{rules}", path) == line


@pytest.mark.parametrize(
    ("agent", "applies"),
    [("SearchCrawler", True), ("searchcrawler/1.0", True), ("search", False), ("searchcrawler-x", False)],
)
def test_a_group_applies_by_its_whole_product_token(agent, applies):
    text = f"User-agent: *\nDisallow: /all\n\nUser-agent: {agent}\nDisallow: /us"
    assert (bool(refusal(text, "/us")), bool(refusal(text, "/all"))) == (applies, not applies)


def test_groups_are_combined_and_other_records_do_not_split_them():
    text = (
        "Disallow: /orphan\nUser-agent: searchcrawler\nNote: x\nSitemap: /S.xml\n\nUser-agent: b\nDisallow: /1\n"
        "User-agent: c\nDisallow: /2\nUser-agent: searchcrawler\nDisallow: /3"
    )
    assert [path for path in ("/orphan", "/1", "/2", "/3") if refusal(text, path)] == ["/1", "/3"]
    assert Robots(text).sitemaps == ["/S.xml"]


def test_an_empty_group_for_us_allows_everything():
    assert refusal("User-agent: *\nDisallow: /\nUser-agent: searchcrawler", "/a") is None


@pytest.mark.parametrize(("written", "delay"), [("2.5", 2.5), ("inf", 0), ("nan", 0), ("-1", 0), ("soon", 0)])
def test_the_crawl_delay_is_a_finite_number(written, delay):
    assert (
        Robots(f"User-agent: b\nCrawl-delay: 9\nUser-agent: *\nCrawl-delay: {written}").crawl_delay == delay
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n\n"])
def test_a_file_means_the_same_however_it_was_saved(encoding, line_end):
    body = line_end.join(["USER-AGENT : *", "DISALLOW : /café", ""]).encode(encoding)
    assert refusal(decode_robots(body), "/caf%C3%A9") == "Disallow: /café"


def test_a_rule_that_the_size_limit_cuts_is_dropped():
    start = b"User-agent: *\nDisallow: /a\n".ljust(MAX_ROBOTS_BYTES - len(b"\nDisallow: /"), b"#")
    text = decode_robots(start + b"\nDisallow: /private\n")
    assert (refusal(text, "/a"), refusal(text, "/b")) == ("Disallow: /a", None)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([], (False, False)),
        (["NoIndex"], (True, False)),
        (["none"], (True, True)),
        (["otherbot: noindex, nofollow"], (False, False)),
        (["otherbot: noindex", "nofollow"], (False, True)),
        (["otherbot: nofollow, SearchCrawler: noindex"], (True, False)),
        (["max-image-preview: none, nofollow"], (False, True)),
        (["unavailable_after: Friday, 25-Jun-49 15:00:00 GMT, nofollow"], (False, True)),
    ],
)
def test_header_directives_count_unless_addressed_to_another_crawler(values, expected):
    assert header_directives(values) == expected

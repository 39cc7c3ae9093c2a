"""A kind of URL that is always noindex stops being fetched, and no page is lost by that."""

from tests.support.site import Reply, links, word

NOINDEX = '<meta name=robots content="noindex"><p>Nothing here.</p>'
FEW_AT_ONCE = {"CONCURRENT_REQUESTS": 4}  # so that no request is far ahead of the answers
CLOSED = '<meta name=robots content="noindex,nofollow"><p>A form.</p>'


def article(n, *targets):
    return f"<title>{word(n)}</title><p>About {word(n)}.</p>{links(*targets)}"


def wiki(size, *patterns):
    pages = {
        f"/w?title={word(n)}": article(n, *(one.format(word(n)) for one in patterns)) for n in range(size)
    }
    return pages | {"*": CLOSED}


def asked(site, part):
    return {path for path in site.paths if part in path}


def test_edit_forms_are_sampled_anew_in_each_run(serve, any_user):
    site = serve(wiki(80, "/w?title={}&action=edit", "/w?title=Special:Links/{}", "/{}/history"))
    assert "like pages marked noindex" in any_user.crawl(site.url, settings=FEW_AT_ONCE)
    assert len(any_user.indexed()) == 81
    for part in ("action=edit", "Special:", "/history"):
        assert 15 <= len(asked(site, part)) <= 30, part
    first = asked(site, "action=edit")
    skipped = next(n for n in range(80) if f"/w?title={word(n)}&action=edit" not in first)
    assert "list it in a sitemap" in any_user.why(f"{site.url}w?title={word(skipped)}&action=edit").reason
    any_user.crawl(site.url, settings=FEW_AT_ONCE)
    assert len(first) < len(asked(site, "action=edit")) < 50


def test_forms_that_link_to_each_other_lead_nowhere(serve, user):
    actions = [f"/w?title={{}}&action={action}" for action in ("edit", "history", "info")]
    pages = wiki(60, *actions)
    for name in map(word, range(60)):
        tabs = [one.format(name) for one in actions]
        pages |= dict.fromkeys(tabs, NOINDEX + links(f"/w?title={name}", *tabs))
    site = serve(pages)
    user.crawl(site.url, settings=FEW_AT_ONCE)
    assert len(user.indexed()) == 61
    assert len(asked(site, "action=")) <= 60


def test_what_only_noindex_pages_link_to_is_reached(serve, user):
    pages = {f"/page/{n}": NOINDEX + links(f"/page/{n + 1}") for n in range(40)}
    pages["/page/40"] = NOINDEX + links("/old")
    pages |= {f"/tag/{word(n)}": NOINDEX + links(f"/{word(n)}", f"/{word(n + 1)}") for n in range(40)}
    pages[f"/tag/{word(38)}"] += links("/orphan")
    pages |= {f"/{word(n)}": article(n, f"/tag/{word(n)}") for n in range(41)}
    pages |= {"/": article(99, "/page/0", *(f"/{word(n)}" for n in range(41)))}
    user.crawl(serve(pages | {"/old": article(100), "/orphan": article(101)}).url)
    assert {"/old", "/orphan"} <= set(user.indexed())


def test_a_kind_whose_sample_leads_to_a_page_is_fetched_whole_but_one_help_page_is_no_reason(serve, user):
    tags = {f"/tag/{word(n)}": NOINDEX + links(*([f"/old-{word(n)}"] if n >= 30 else [])) for n in range(60)}
    forms = {f"/edit/{word(n)}": NOINDEX + links("/help") for n in range(60)}
    found = {f"/old-{word(n)}": article(n) for n in range(30, 60)} | {"/help": article(98)}
    site = serve(tags | forms | found | {"/": article(99, *tags, *forms)})
    user.crawl(site.url, settings=FEW_AT_ONCE)
    assert set(user.indexed()) == {"/", *found}
    assert len(asked(site, "/edit/")) <= 30


def test_a_kind_that_gives_a_page_after_all_is_fetched_whole(serve, user):
    site = serve({f"/doc?id={n}": CLOSED if n < 30 else article(n) for n in range(60)})
    user.crawl(site.url, settings=FEW_AT_ONCE)
    assert len(user.indexed()) == 31


def test_a_url_in_a_sitemap_or_in_the_index_is_never_skipped(serve, user):
    pages = {f"/doc?id={n}": CLOSED for n in range(60)}
    site = serve(pages | {"/doc?id=58": article(58)})
    site.pages["/sitemap.xml"] = Reply(f"{site.origin}/doc?id=58\n", type="text/plain")
    user.crawl(site.url, settings=FEW_AT_ONCE)
    assert user.finds(word(58)) == ["/doc?id=58"]
    del site.pages["/sitemap.xml"]
    site.pages["/doc?id=58"] += "<p>Revised.</p>"
    user.crawl(site.url, settings=FEW_AT_ONCE)
    assert user.finds("revised") == ["/doc?id=58"]

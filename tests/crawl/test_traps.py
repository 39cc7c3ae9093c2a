"""Traps end by themselves, and honest sites that look like them do not."""

import secrets
from datetime import date, timedelta

from tests.support.site import Reply, links, redirect, word


def calendar(seen):
    day = date.fromisoformat(seen.path.rpartition("/")[2])
    return f"<p>{day:%A %d %B %Y}: no events.</p>" + links(*(day + timedelta(step) for step in (-1, 1, 31)))


def folders(seen):
    return f"<p>Level {seen.path}</p>{links('x/', 'y/')}"


def sessions(seen):
    return "<p>Welcome.</p>" + links(*(f"/shop?visit={secrets.token_hex(8)}" for _ in range(3)))


def filters(seen):
    return f"<p>Nothing matches {seen.path}.</p>" + links(
        *(f"{seen.path}&{name}=1" for name in ("red", "big", "new"))
    )


def honest(seen):
    number = int(seen.path.rpartition("=")[2])
    return f"<p>Minutes of {word(number)}.</p>" + links(
        *(f"?month={n}" for n in range(number + 1, min(600, number + 9)))
    )


def test_endless_links_end_and_an_honest_archive_is_read_whole(user, serve):
    starts = {
        calendar: "/events/2026-01-01",
        folders: "/t/",
        sessions: "/shop",
        filters: "/find?q=a",
        honest: "/?month=0",
    }
    sites = {
        page: serve({"/": links(start, "/real"), "/real": "<p>plover</p>", "*": page})
        for page, start in starts.items()
    }
    summary = user.crawl(" ".join(site.url for site in sites.values()))
    assert "some links were cut" in summary
    assert "endless links" in summary
    assert all("/real" in site.paths for site in sites.values())
    assert len(sites.pop(honest).paths) == 600 + 2
    assert max(len(site.paths) for site in sites.values()) < 1000
    assert "endless" in user.why(sites[folders].origin + "/t/x/x/x/x/x/").reason


def catalogue(size, link="/item"):
    def page(seen):
        number = int(seen.path.rpartition("=")[2])
        if seen.path.startswith("/go"):
            return redirect(f"/item?id={number}")
        if seen.path.startswith("/item"):
            return Reply(f"<p>Product {word(number)}.</p>", headers={"ETag": '"1"'})
        following = links(f"/list?page={number + 1}") * (number < size)
        listing = f'<h1>Catalogue</h1><a href="{link}?id={number}"><img src=x.jpg></a>{following}'
        return Reply(listing, headers={"ETag": f'"{bool(following)}"'})

    return page


def test_a_catalogue_of_thumbnails_is_read_whole_by_two_workers_and_when_it_has_grown(user, serve):
    site = serve({"/": links("/list?page=1"), "*": catalogue(600)})
    user.crawl(site.url, max_pages=20)
    for run in [user.start_crawl(site.url), user.start_crawl(site.url)]:
        assert "endless" not in run.ends()
    assert len(user.finds("product")) == 600
    site.pages["*"] = catalogue(1100)
    assert "endless" not in user.crawl(site.url)
    assert len(user.finds("product")) == 1100


def test_content_counts_for_the_links_that_redirect_to_it(user, serve):
    site = serve({"/": links("/list?page=1"), "*": catalogue(500, "/go")})
    assert "endless" not in user.crawl(site.url)
    assert len(user.finds("product")) == 500

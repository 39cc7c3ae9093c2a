import random
from collections import deque
from datetime import date, timedelta
from itertools import pairwise

import pytest

from searchcrawler.urls.traps import TrapDetector, fingerprint_of
from tests.support.site import word

SITE = "https://a.test"
ENDLESS = 4000


def fetched(page_at, start, workers=1, is_late=lambda path: False):
    """The paths that a shallow-first crawl asks for. `page_at` gives a path's text and links, or None for no page."""
    detectors, pick = [TrapDetector() for _ in range(workers)], random.Random(1).choice
    queue, late, seen, paths = deque([start]), deque(), {start}, []
    while (queue or late) and len(paths) < ENDLESS:
        path, detector = (queue or late).popleft(), pick(detectors)
        if detector.has_become_trap(url := SITE + path):
            continue
        paths.append(path)
        if not (page := page_at(path)):
            continue
        repeated = detector.has_no_new_content(url, fingerprint_of(url, page[0]))
        new = [link for link in page[1] if link not in seen]
        traps = detector.traps_among(url, [SITE + link for link in new], has_no_new_content=repeated)
        for link in new:
            if SITE + link not in traps:
                seen.add(link)
                (late if is_late(link) else queue).append(link)
    return paths


def number_in(path):
    return int("".join(filter(str.isdigit, path)))


def series(form, text_of, fan_out=3):
    def page_at(path):
        number = number_in(path)
        return text_of(number), [form.format(number * fan_out + n) for n in range(1, fan_out + 1)]

    return len(fetched(page_at, form.format(0)))


@pytest.mark.parametrize(
    ("form", "text_of"),
    [
        ("/list?page={}", lambda n: f"Showing {n * 10 + 1} to {n * 10 + 10}. No results on page {n}."),
        (
            "/shop?sid={}",
            lambda n: f"Welcome. Generated in 0.{n * 7919 % 99991} seconds at 12:{n % 50 + 10}:30.",
        ),
        ("/events/{}/", lambda n: f"Events in {n}: none."),
    ],
)
@pytest.mark.parametrize("fan_out", [1, 40])
def test_links_that_bring_nothing_new_end_however_many_each_page_has(form, text_of, fan_out):
    assert series(form, text_of, fan_out) < 500


@pytest.mark.parametrize(
    ("form", "text_of"),
    [
        ("/item?id={}", lambda n: f"Item {n} costs {n * 7 + 5000}"),
        ("/archive/{}", lambda n: f"USD 0.{n * 7919 % 99991}"),
        ("/p/{}", lambda n: f"Page {n}"),
        ("/find?month={}", lambda n: f"Talk{n}" if n % 100 == 0 else "No events"),
    ],
)
def test_figures_plain_urls_and_the_odd_event_keep_a_series_going(form, text_of):
    assert series(form, text_of, fan_out=1) == ENDLESS


def test_listings_without_words_of_their_own_lead_to_all_their_entries():
    def page_at(path):
        if path == "/":
            return "Diary", [f"/{2000 + n // 12}/{n % 12 + 1:02}/" for n in range(200)]
        if path.endswith("/"):
            return f"Archive {path} 1 2 3 4 5", [f"{path}{day}" for day in range(1, 6)]
        return "Entry" + path.replace("/", "x"), []

    assert len(fetched(page_at, "/")) == 1 + 200 + 1000


@pytest.mark.parametrize("product", ["/item-{}", "/shop?item={}", "/{word}"])
@pytest.mark.parametrize("crawl", [{}, {"workers": 3}, {"is_late": lambda path: "page" not in path}])
def test_a_catalogue_of_thumbnails_is_read_whenever_and_wherever_its_products_are(product, crawl):
    # Listings and products of one kind share an allowance, until the first product is fetched.
    size = 850 if "is_late" in crawl and "?" in product else 1500

    def page_at(path):
        if "page" not in path:
            return f"Product {word(products[path])}s", []
        number = number_in(path)
        return "Catalogue", [paths[number], f"/shop?page={min(number + 1, size - 1)}"]

    paths = [product.format(n, word=word(n)) for n in range(size)]
    products = {path: n for n, path in enumerate(paths)}
    assert len(fetched(page_at, "/shop?page=0", **crawl)) == 2 * size


def test_content_counts_for_every_page_on_the_way_to_it_and_need_not_follow_each():
    def page_at(path):
        number = number_in(path)
        if path.startswith("/list"):
            return "List", [f"/frame?id={number}", f"/list?page={min(number + 1, 1499)}"]
        if path.startswith("/frame"):
            return "Frame", [f"/text/{number}"] if number % 100 == 0 else []
        return word(number), []

    assert len(fetched(page_at, "/list?page=0")) == 1500 + 1500 + 15


def test_listings_that_a_real_page_links_to_spend_no_allowance():
    def page_at(path):
        if path == "/":
            return "Home", [f"/?id={n}" for n in range(1200)]
        number = number_in(path)
        return ("Pictures", [f"/?id={number + 1200}"]) if number < 1200 else (word(number), [])

    assert len(fetched(page_at, "/")) == 1 + 2400


@pytest.mark.parametrize("form", ["/events/{}", "/calendar?date={}"])
def test_a_calendar_is_followed_across_a_break_of_half_a_year_and_still_ends(form):
    first = date(2026, 3, 1)
    events = {first + timedelta(days): word(days) for days in (0, 1, 186, 187, 372)}

    def page_at(path):
        day = date.fromisoformat(path[-10:])
        text = f"{day:%A %d %B %Y}: {events.get(day, 'no events')}"
        return text, [form.format(day + timedelta(step)) for step in (-1, 1)]

    paths = fetched(page_at, form.format(first))
    assert {form.format(day) for day in events} <= set(paths)
    assert len(paths) < 1300


@pytest.mark.parametrize(
    ("side", "page_of"),
    [
        ("/print?month={}", lambda n: ("Nothing to print", [f"/agenda?month={n + 1}"])),
        ("/add/{}", lambda n: None),
        ("/share/{word}/", lambda n: ("Share this", [])),
        ("/form/{}", lambda n: (f"Form {n * 7}. " + "Small print. " * 100, [])),
    ],
)
def test_a_trap_ends_though_its_pages_link_to_others_that_lead_nowhere(side, page_of):
    def page_at(path):
        if not path.startswith("/agenda"):
            return page_of(numbers[path])
        number = number_in(path)
        numbers[link := side.format(number, word=word(number))] = number
        return "No events", [link, f"/agenda?month={number + 1}"]

    numbers = {}
    assert len(fetched(page_at, "/agenda?month=0")) < (2000 if "word" in side else 1000)


def test_new_content_elsewhere_does_not_keep_a_trap_going():
    def page_at(path):
        number = number_in(path)
        if "sid" in path:
            return "Welcome", ["/?post=0", f"/?sid={number + 1}"]
        return word(number), [f"/?post={min(number + 1, 1999)}"]

    assert 2000 < len(fetched(page_at, "/?sid=0")) < 2500


def test_a_trap_whose_pages_change_gets_no_further_in_a_refresh():
    detector, urls = TrapDetector(), [f"{SITE}/events/{n}" for n in range(453)]
    for url, following in pairwise(urls):
        repeated = detector.has_no_new_content(url, fingerprint_of(url, "No events"), is_revisit=True)
        traps = detector.traps_among(url, [following], has_no_new_content=repeated)
    assert traps == {urls[-1]}


def test_new_text_does_not_save_folders_inside_themselves_and_numbers_may_repeat():
    nested, numbered = f"{SITE}/a/b/a/b/a/b/a/b/a/b/", f"{SITE}/docs/1/1/1/1/1/1/docs/"
    assert TrapDetector().traps_among(f"{SITE}/", [nested, numbered], has_no_new_content=False) == {nested}


def test_a_request_id_is_no_new_content():
    ids = ("6b3624852d9d", "0f8fad5b-d9cb-469f-a165-70867728950e")
    first, second = (fingerprint_of("https://a.test/cal?month=1", f"No events. Request {id_}") for id_ in ids)
    assert first == second

from collections import deque

import pytest

from searchcrawler.urls.traps import TrapDetector, fingerprint_of

ENDLESS = 3000


def fetched(page_at, start):
    """The pages that a shallow-first crawl fetches. `page_at` gives a path's text and links."""
    watch, queue, seen, paths = TrapDetector(), deque([start]), {start}, []
    while queue and len(paths) < ENDLESS:
        path = queue.popleft()
        if watch.has_become_trap(url := f"https://a.test{path}"):
            continue
        paths.append(path)
        text, links = page_at(path)
        repeated = watch.has_no_new_content(url, fingerprint_of(url, text))
        for link in links:
            if link not in seen and not watch.is_trap(
                f"https://a.test{link}", from_page_without_new_content=repeated
            ):
                seen.add(link)
                queue.append(link)
    return paths


def series(form, text_of, fan_out=3):
    def page_at(path):
        number = int("".join(filter(str.isdigit, path)))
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
    assert series(form, text_of, fan_out) < 200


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


def test_new_text_does_not_save_folders_inside_themselves_and_numbers_may_repeat():
    watch = TrapDetector()
    assert watch.is_trap("https://a.test/a/b/a/b/a/b/a/b/a/b/", from_page_without_new_content=False)
    assert not watch.is_trap("https://a.test/docs/1/1/1/1/1/1/docs/", from_page_without_new_content=False)

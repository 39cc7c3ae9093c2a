from searchcrawler.web.traps import TrapWatch, gist


def chain_length(url_of, text_of, most=3000):
    """How many pages of an endless chain are followed."""
    watch = TrapWatch()
    for number in range(most):
        barren = watch.is_barren(url_of(number), gist(url_of(number), text_of(number)))
        if watch.cuts(url_of(number + 1), from_barren_page=barren):
            return number
    return most


def test_a_chain_ends_only_if_it_brings_nothing_new():
    assert chain_length(lambda n: f"https://a.test/list?page={n}", lambda n: f"Page {n}: no results") < 300
    assert (
        chain_length(lambda n: f"https://a.test/item?id={n}", lambda n: f"Item {n} costs {n * 7 + 5000}")
        == 3000
    )
    assert chain_length(lambda n: f"https://a.test/p/{n}", lambda n: f"Page {n}") == 3000


def test_a_calendar_goes_on_while_it_has_events_now_and_then():
    def url(n):
        return f"https://a.test/{2000 + n // 12}/{n % 12 + 1}/"

    assert 1000 < chain_length(url, lambda n: f"Talk{n}" if n % 100 == 0 and n <= 1000 else f"May {n}") < 1300


def test_new_text_does_not_save_folders_inside_themselves_and_numbers_may_repeat():
    watch = TrapWatch()
    assert watch.cuts("https://a.test/a/b/a/b/a/b/a/b/a/b/", from_barren_page=False)
    assert not watch.cuts("https://a.test/docs/1/1/1/1/1/1/docs/", from_barren_page=False)

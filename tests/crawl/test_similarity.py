"""Whether a body keeps a page's text, and whether it is like other bodies."""

from searchcrawler.crawl.similarity import Replacement, found_again, is_login, keeps_text, soft_errors
from searchcrawler.extract import read
from tests.support.history import LOGIN, article, notice, prose

MENU = f"<nav>{prose('menu', 200)}</nav>"


def page(html, path="/"):
    return read(f"https://a.test{path}", "text/html; charset=utf-8", html.encode()).page


def alike(new, old=article):
    bodies = {f"/{n}": Replacement.of(page(body), page(old(n))) for n, body in enumerate(new)}
    assert all(
        Replacement.decode(one.encode()) == one and len(one.encode()) <= 300 for one in bodies.values()
    )
    return soft_errors(bodies)


def test_only_the_main_text_has_to_be_kept_and_it_may_be_anywhere():
    old = page(MENU + article(1))
    assert keeps_text(page(f"<footer>{article(1)}</footer><main>{prose(2, 400)}</main>"), old)
    assert not keeps_text(page(MENU + notice(None)), old)


def test_notices_are_alike_though_each_has_its_id_and_its_pages_title_and_menu():
    def framed(n, body):
        return f"<title>{prose(n, 8)}</title>{MENU}<main>{body}</main>"

    new = [framed(n, f"Nothing was found at /{n}, sorry about that.") for n in range(5)]
    assert len(alike(new, lambda n: framed(n, prose(("old", n))))) == 5


def test_short_new_texts_in_the_old_menus_are_not_alike():
    menu = f"<p>{prose('menu', 30)}</p>"
    assert not alike([menu + prose(("new", n), 5) for n in range(9)], lambda n: menu + prose(n, 90))


def test_notices_are_alike_though_most_of_each_is_its_ids_or_each_language_has_its_own():
    assert len(alike([f"Back soon. URL: /p/{n} Request: ab{n}cd Time: 12:0{n}" for n in range(9)])) == 9
    assert len(alike([prose(("language", n % 15), 8) for n in range(60)])) == 60


def test_pages_with_words_of_their_own_are_not_alike_for_sharing_as_many():
    assert not alike([f"<p>{prose(('new', n), 70)}</p><p>{prose('terms', 70)}</p>" for n in range(20)])


def test_duplicates_that_change_together_are_not_alike():
    assert not alike([article("new")] * 3, lambda n: article("old"))


def test_a_login_is_a_short_form_or_a_new_one():
    long, plain = page(f"{LOGIN}<p>{prose(1, 90)}</p>"), page(article(1))
    assert is_login(page(LOGIN), plain)
    assert not is_login(long)
    assert not is_login(page(LOGIN + "Welcome"), page(LOGIN))


def test_one_new_page_stands_for_one_lost_text():
    template = prose("template", 200)
    lost = [page(f"<p>{template} {prose(n, 20)}</p>", f"/{n}") for n in range(4)] + [page(article(9), "/9")]
    assert len(found_again(lost, [page(f"<p>{template}</p>")])) == 1
    assert found_again(lost, [page(MENU + article(9)), page(article(8))]) == {"https://a.test/9"}

from searchcrawler.analysis.passages import LENGTH, passages_of
from searchcrawler.extract import read

SENTENCE = "The ferry leaves the harbour at noon. "


def page_of(html):
    return read("https://example.com/", "text/html", html.encode()).page


def test_passages_hold_the_main_text_once_and_end_with_sentences():
    page = page_of(f"<nav><a href='/a'>Menu</a></nav><main><p>{SENTENCE * 200}</p></main>")
    texts = [passage.text_in(page) for passage in passages_of(page)]
    assert "".join(texts) == page.main_text and "Menu" not in page.main_text
    assert all(text.rstrip().endswith("noon.") and len(text) < 1.3 * LENGTH for text in texts)


def test_a_section_starts_a_passage_and_a_bare_heading_joins_the_next():
    page = page_of(f"<h1>Travel</h1><h2>Boats</h2><p>{SENTENCE * 4}</p><h2>Trains</h2><p>{SENTENCE * 30}</p>")
    passages = passages_of(page)
    assert [passage.heading for passage in passages] == ["Boats", "Trains", "Trains"]
    assert [passage.text_in(page).split()[0] for passage in passages] == ["Travel", "Trains", "The"]


def test_text_with_no_break_is_cut_all_the_same():
    page = page_of(f"<p>{'あ' * 3 * LENGTH}</p>")
    assert [len(passage.text_in(page)) for passage in passages_of(page)] == [LENGTH] * 3


def test_a_short_answer_is_a_passage_of_its_own():
    page = page_of("<h2>Refunds</h2><p>Within 30 days.</p><h2>Hours</h2><p>From nine to five.</p>")
    assert [passage.heading for passage in passages_of(page)] == ["Refunds", "Hours"]

from searchcrawler.utils.memo import memoized


def test_the_latest_texts_are_remembered_up_to_a_total_length():
    asked = []
    first_letter = memoized(lambda text: asked.append(text[0]) or text[0], 7_000)
    assert [first_letter(letter * 3_000) for letter in "abacab"] == list("abacab")
    assert asked == list("abcb")
    assert first_letter("z" * 8_000) == "z"

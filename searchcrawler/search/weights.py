"""What each ranking signal is worth, and why. `searchq --explain` uses the same names."""

WEIGHTS = {
    # Times BM25, for each word of the query.
    "text": 1.0,  # the title, main text, description and fields; the other weights are relative to this
    "exact form": 1.0,  # stemming joins unlike words, so the word as typed counts once more
    "margins": 0.1,  # boilerplate, such as menus, is searchable but says little about this page
    "title": 0.4,  # small, as the title also counts as text and is usually a heading too
    "headings": 0.6,  # a heading promises a whole section on the word
    "address": 0.3,  # authors name a page's file after its subject
    "opening": 0.5,
    "best passage": 1.0,
    "accents": 0.5,
    "all accents": 15,
    "other form": 0.3,
    "other spelling": 0.3,
    "part of a word": 0.5,
    "start of a word": 1.5,
    "phrase words": 0.5,
    "link text": 0.4,  # other pages' words for this one; noisy word by word
    # Times BM25, for several words together.
    "identifier": 2.0,  # `os.path.join` as typed, not its three words apart
    "proximity": 0.4,  # neighbours in the query mean most when the page has them close too
    "phrase": 0.3,  # the whole query word for word, small words included
    "named by links": 3.0,  # a link outside the menus whose whole text is the query recommends its target
    "exact link text": 5.0,  # the same down to case and form, which tells `LIMIT` from "Limitations"
    # A constant, when the whole query is the name.
    "element id": 18.0,  # the author made it a place to link to
    "defined term": 14.0,  # the page defines it, where others only use it
    "listed name": 8.0,  # it has a line or cell to itself, as the entries of a reference do
    "named by heading": 5.0,  # a section is about it
    "named by title": 5.0,  # the page is about it
    # A constant, when the title has every word.
    "all in title": 3.0,  # a post or a product is seldom titled with just the words that people ask for
    # A constant, for each step, whatever the query.
    "popularity": 1.0,  # votes by link decide between pages that match alike
    "prose": 2.0,  # words for each link: an article answers, where a list only points elsewhere
}

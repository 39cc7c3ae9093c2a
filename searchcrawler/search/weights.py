"""What each ranking signal is worth, and why. `searchq --explain` uses the same names."""

WEIGHTS = {
    # Times BM25, for each word of the query.
    "text": 1.0,  # the title, main text, description and fields; the other weights are relative to this
    "exact form": 1.0,  # stemming joins unlike words, so the word as typed counts once more
    "accents": 0.5,  # and once more with the accents that were typed
    "other form": 0.3,  # without its accents or a Hebrew prefix, it may be another word
    "margins": 0.2,  # boilerplate, such as menus, is searchable but says little about this page
    "title": 0.4,  # small, as the title also counts as text, as the opening and in each passage
    "opening": 0.6,  # a page says first what it is about
    "headings": 0.5,  # a heading promises a whole section on the word
    "address": 0.3,  # authors name a page's file after its subject
    "link text": 0.4,  # other pages' words for this one; noisy word by word
    # Times the word's rarity, where the page does not have it as a word of its own.
    "start of a word": 1.5,  # the reader asked for this, or typed no whole word
    "part of a compound": 0.5,  # a compound is about its parts
    "other spelling": 0.3,  # small, as it counts in passages and for proximity too
    "part of a word": 0.1,  # `JavaScript` says little about Java
    # Times what the typed word would get for the text, title, headings and names.
    "synonym": 0.7,  # the owner says that it means the same, and still the reader's own word comes first
    # Times BM25, for several words together.
    "best passage": 1.5,  # an answer stands in one place, where a long page has every word somewhere
    "proximity": 1.2,  # neighbours in the query mean most when the page has them close too
    "identifier": 1.5,  # `os.path.join` as typed, not its three words apart
    "phrase": 0.3,  # the whole query word for word, small words included
    "named by links": 4.5,  # a link outside the menus whose whole text is the query recommends its target
    "exact link text": 7.5,  # the same down to case and form, which tells `LIMIT` from "Limitations"
    # A constant, when the whole query is the name.
    "element id": 27.0,  # the author made it a place to link to
    "defined term": 21.0,  # the page defines it, where others only use it
    "listed name": 12.0,  # it has a line or cell to itself, as the entries of a reference do
    "named by heading": 7.5,  # a section is about it
    "named by title": 25.0,  # the whole page is about it, which with its heading outweighs a definition
    # A constant, when the page has every word so.
    "all in title": 3.0,  # a post or a product is seldom titled with just the words that people ask for
    "all accents": 100.0,  # other accents make another word, whatever else speaks for its page
    # A constant, for each word that was typed without accents, where other pages have some.
    "no accents": 2.0,  # it only decides between like pages, as people often leave them out
    # A constant, where the pages are in several languages.
    "language": 8.0,  # it has a question's stop words, so it is in that language, at least in part
    # A constant, for each step, whatever the query.
    "popularity": 1.0,  # votes by link decide between pages that match alike
    "prose": 2.0,  # words for each link: an article answers, where a list only points elsewhere
}

"""What each ranking signal is worth, and why. `searchq --explain` uses the same names."""

WEIGHTS = {
    # Times BM25, for each word of the query.
    "text": 1.0,  # the title and main text: the yardstick for the rest
    "margins": 0.1,  # menus and footers are searchable, but say little about this page
    "exact form": 0.1,  # the word as typed is a little surer than another form of it
    "title": 0.3,  # small, as the title also counts as text and is usually a heading too
    "headings": 0.5,  # a heading promises a whole section on the word
    "address": 0.5,  # authors name a page's file after its subject
    "link text": 0.2,  # other pages' words for this one; noisy word by word
    # Times BM25, for the query as a whole.
    "identifier": 0.75,  # `os.path.join` as typed, not its three words apart
    "phrase": 0.5,  # the whole query word for word, small words included
    "proximity": 0.5,  # neighbours in the query mean most when the page has them close too
    "named by links": 3.0,  # a link whose whole text is the query recommends its target for it
    # Flat, when the whole query is the name.
    "defined term": 7.5,  # the page defines it, where others only use it
    "element id": 5.0,  # the author made it a place to link to
    "named by heading": 3.0,  # a section is about it
    "named by title": 3.0,  # the page is about it
    # Flat, for each step of popularity.
    "popularity": 0.5,  # decides between pages that match alike
}

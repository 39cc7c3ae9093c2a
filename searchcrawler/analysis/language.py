"""The language of a page: what it says, or else a guess from its script and its commonest words."""

import re
from collections import Counter

from searchcrawler.analysis.stopwords import ENGLISH, LISTED_BY_TANTIVY, foreign_stop_words, languages_with
from searchcrawler.extract.page import Page

_SAMPLES, _SAMPLE_LENGTH = 8, 250
_FEWEST_WORDS = 4  # different stop words
_LONGEST_STOP_WORD = 5  # longer ones are too rare to matter
_PLAINLY_ENGLISH = 0.25  # the share of English stop words that settles it at once

# The share of the text that shows each. Japanese comes before Chinese, whose characters it also has.
_SCRIPTS = (
    ("ja", "[\u3041-\u30fa]", 0.05),
    ("ko", "[\uac00-\ud7a3]", 0.1),
    ("zh", "[\u4e00-\u9fff]", 0.1),
    ("el", "[\u0386-\u03ce]", 0.3),
    ("fa", "[\u067e\u0686\u06a9\u06af\u06cc]", 0.03),
    ("ar", "[\u0621-\u064a]", 0.3),
)


def language_of(page: Page) -> str:
    """The primary subtag, or "" if it is unknown."""
    if page.lang:
        return page.lang
    step = max(_SAMPLE_LENGTH, len(page.text) // _SAMPLES)
    sample = "".join(page.text[start : start + _SAMPLE_LENGTH] for start in range(0, len(page.text), step))
    words = sample.lower().split()
    english = list(filter(ENGLISH.__contains__, words))
    if len(english) > _PLAINLY_ENGLISH * len(words) and len(set(english)) >= _FEWEST_WORDS:
        return "en"
    if len(sample.encode()) > 1.1 * len(sample):
        for lang, letters, share in _SCRIPTS:
            if len(re.findall(letters, sample)) > share * len(sample):
                return lang
    foreign = foreign_stop_words({word for word in set(words) - ENGLISH if len(word) <= _LONGEST_STOP_WORD})
    found = Counter({"en": len(set(english))})
    found.update(LISTED_BY_TANTIVY[name] for word in sorted(foreign) for name in languages_with(word))
    lang, count = found.most_common(1)[0]
    return lang if count >= _FEWEST_WORDS else ""

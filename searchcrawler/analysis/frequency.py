"""How common a word is in a language at large, by wordfreq's lists.

Importing wordfreq and asking it for one word takes 0.4 s, so its files are searched as they are.
Each is a gzipped msgpack list: a header, then the words of each frequency, falling by 0.01 on the Zipf scale.
"""

import gzip
import re
import unicodedata
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from msgspec import Raw, msgpack

_OPTIONAL_MARKS = re.compile("[\u0591-\u05c7\u0640\u064b-\u065f\u0670]")  # of Hebrew and Arabic
_LIST_NAMES = {"no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}


def zipf(word: str, lang: str) -> float:
    """The base-10 logarithm of its uses in a billion words: 3 for one in a million. 0 if it is not listed."""
    word = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFC", word.casefold().replace("i\u0307", "i")))
    packed = msgpack.encode(word)
    for number, bucket in enumerate(_buckets(lang)):
        if packed in bucket and word in msgpack.decode(bucket):
            return 9 - number / 100
    return 0


def words_starting(start: str, lang: str) -> list[str]:
    """The listed words that start so. The byte before a word of up to 31 bytes holds its length."""
    packed = re.escape(start.encode())
    pattern = re.compile(packed + b"(?<=[\xa1-\xbf]" + packed + b")")
    found = (
        bucket[place.start() : place.start() + bucket[place.start() - 1] - 0xA0]
        for bucket in _buckets(lang)
        for place in pattern.finditer(bucket)
    )
    return [word for one in found if (word := one.decode(errors="replace")).isalpha()]


def lists_rare_words(lang: str) -> bool:
    """A large list goes down to 1, so it has most names and inflected forms. A small one ends at 3."""
    return _file("large", lang).is_file()


@lru_cache(maxsize=8)
def _buckets(lang: str) -> list[bytes]:
    file = _file("large" if lists_rare_words(lang) else "small", lang)
    if not file.is_file():
        return []
    return list(map(bytes, msgpack.decode(gzip.decompress(file.read_bytes()), type=list[Raw])[1:]))


def _file(size: str, lang: str) -> Path:
    package = find_spec("wordfreq")
    assert package and package.origin
    return Path(package.origin).with_name("data") / f"{size}_{_LIST_NAMES.get(lang, lang)}.msgpack.gz"

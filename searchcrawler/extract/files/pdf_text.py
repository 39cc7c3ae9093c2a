"""The text of a PDF's page in reading order.

A PDF places glyphs, and PDFium's guess at their order fails for accents that are drawn apart, spaced-out
letters, footnote marks and right-to-left text. All are put right here, by where the glyphs stand.
"""

import ctypes
import re
import unicodedata
from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import pypdfium2
from pypdfium2 import raw

BREAK = "\ufffe"  # PDFium's sign for a hyphen at a line's end, together with that end

# Each spacing accent with its combining form. Unicode links only some of them.
_ACCENTS = {accent: unicodedata.normalize("NFKD", accent)[-1] for accent in "´˜¯˘˙¨˚˝¸˛"}
_ACCENTS |= {"`": "\u0300", "ˆ": "\u0302", "^": "\u0302", "~": "\u0303", "ˇ": "\u030c"}
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_DOTLESS = {"ı": "i", "ȷ": "j"}
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_PRESENTATION_FORM = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_LIGATURES = frozenset(
    unicodedata.normalize("NFKD" if code < 0xFB50 else "NFKC", chr(code))
    for code in (*range(0xFB1D, 0xFE00), *range(0xFE70, 0xFEFD))
)

# A line's glyphs by direction: Left-to-right, Right-to-left, Number, Arabic number, a number's separator or sign.
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "A", "CS": ",", "ES": ",", "ET": "%"}
_LEFT_RUN = re.compile(r"L(?:[^R]*[LN])?|%?[NA]+(?:,[NA]+)*%?")
_RIGHT_RUN = re.compile(r"[RA](?:[^L]*[RA])?")
_OPENING = re.compile(r"(?<!\S)[)\]](?=\w)")
_CLOSING = re.compile(r"(?<=\S)[(\[](?![^\s.,:;!?،؛؟])")
_MIRRORED = str.maketrans("()[]", ")(][")
# As shares of a line's height. The first holds where PDFium also sees two words.
_NARROW_SPACE, _WIDE_SPACE = 0.1, 0.3
_LETTER_SPACE, _RAISED = 0.2, 0.15
_SPACED_OUT = re.compile(r" [^\W\d] [^\W\d] [^\W\d]\b")
_SHORT_WORDS = re.compile(r"\b(?:\w\w? ){3,}\w\w?\b")
_NUMBER_AFTER_WORD = re.compile(r"\d(?<=[^\W\d]{3}\d)\d{0,2}\b")


@dataclass(slots=True)
class _Glyph:
    text: str
    origin: float
    baseline: float
    left: float
    right: float
    height: float
    word: int  # PDFium's

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def page_text(page: pypdfium2.PdfTextPage) -> str:
    text: str = page.get_text_range()
    has_right_to_left = _RIGHT_TO_LEFT.search(text)
    has_accents = _ACCENT.search(text)
    if has_right_to_left or has_accents or _SPACED_OUT.search(text) or _NUMBER_AFTER_WORD.search(text):
        count = page.count_chars()
        characters = list(text) if len(text) == count else [_character(page, at) for at in range(count)]
        written = "".join(characters)
        if has_accents:
            _place_accents(page, characters)
        if not has_right_to_left:
            _join_spaced_letters(page, written, characters)
            _part_footnote_marks(page, written, characters)
        text = _reordered(page, characters) if has_right_to_left else "".join(characters)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # joins surrogate pairs
    return _PRESENTATION_FORM.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)


def _character(page: pypdfium2.PdfTextPage, at: int) -> str:
    code = raw.FPDFText_GetUnicode(page, at)
    return BREAK if code == 2 else chr(code) if code <= 0x10FFFF else "\0"


def _place_accents(page: pypdfium2.PdfTextPage, characters: list[str]) -> None:
    """TeX and groff draw an accent as a glyph of its own, just before or after its letter."""
    for at in [at for at, character in enumerate(characters) if character in _ACCENTS]:
        left, bottom, right, top = page.get_charbox(at)
        for other in (at + 1, at - 1, at + 2, at - 2):
            letter = characters[other] if 0 <= other < len(characters) else ""
            if not letter[:1].isalpha() or letter in _ACCENTS:
                continue
            box = page.get_charbox(other)
            is_near = max(bottom - box[3], box[1] - top) < (box[3] - box[1]) / 2
            if is_near and box[0] < (left + right) / 2 < box[2]:
                characters[other] = _DOTLESS.get(letter, letter) + _ACCENTS[characters[at]]
                characters[at] = ""
                # The step back to the letter, and on from it, can look like a space.
                if abs(other - at) == 2 and raw.FPDFText_IsGenerated(page, (at + other) // 2):
                    characters[(at + other) // 2] = ""
                break


def _join_spaced_letters(page: pypdfium2.PdfTextPage, written: str, characters: list[str]) -> None:
    """PDFium takes the room between the letters of a heading for spaces, though a word's space is wider."""
    for run in _SHORT_WORDS.finditer(written):
        for at in range(*run.span()) if _SPACED_OUT.search(run[0]) else ():
            if written[at] == " " and raw.FPDFText_IsGenerated(page, at):
                _, bottom, right, top = page.get_charbox(at - 1, loose=True)
                if 0 < page.get_charbox(at + 1, loose=True)[0] - right < _LETTER_SPACE * (top - bottom):
                    characters[at] = ""


def _part_footnote_marks(page: pypdfium2.PdfTextPage, written: str, characters: list[str]) -> None:
    """A raised number is no part of the word before it."""
    for number in _NUMBER_AFTER_WORD.finditer(written):
        at = number.start()
        _, bottom, _, top = page.get_charbox(at - 1, loose=True)
        if _RAISED * (top - bottom) < _baseline(page, at) - _baseline(page, at - 1) < (top - bottom) / 2:
            characters[at] = f" {characters[at]}"


def _baseline(page: pypdfium2.PdfTextPage, at: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(page, at, x, y)
    return y.value


def _reordered(page: pypdfium2.PdfTextPage, characters: list[str]) -> str:
    classes = "".join(map(_class_of, characters))
    is_page_right_to_left = classes.count("R") > classes.count("L")
    ends = [at for at, character in enumerate(characters) if character in ("\n", BREAK)]
    lines = []
    for before, end in pairwise([-1, *ends, len(characters)]):
        line = "".join(characters[before + 1 : end])
        if "R" in classes[before + 1 : end]:
            glyphs = _glyphs(page, characters, range(before + 1, end))
            if _is_level(glyphs):
                line = _with_brackets_turned(_logical(_visual(glyphs), is_page_right_to_left))
        lines += [line, *characters[end : end + 1]]
    return "".join(lines)


def _class_of(text: str) -> str:
    return _CLASSES.get(unicodedata.bidirectional(text[0]), " ") if text else " "


def _glyphs(page: pypdfium2.PdfTextPage, characters: list[str], places: range) -> list[_Glyph]:
    glyphs: list[_Glyph] = []
    x, y, word = ctypes.c_double(), ctypes.c_double(), 0
    for at in places:
        text = characters[at]
        word += text.isspace()
        left, bottom, right, top = page.get_charbox(at, loose=True)
        if not text or (text.isspace() and right <= left):  # PDFium's own spaces have no true place
            continue
        raw.FPDFText_GetCharOrigin(page, at, x, y)
        if glyphs and (glyphs[-1].left, glyphs[-1].right, glyphs[-1].word) == (left, right, word):
            glyphs[-1].text += text  # a ligature
        else:
            glyphs.append(_Glyph(text, x.value, y.value, left, right, top - bottom, word))
    for glyph in glyphs:
        glyph.text = _ligature_in_order(glyph.text)
    return glyphs


def _ligature_in_order(text: str) -> str:
    """PDFium reverses a ligature's letters with the rest of the word, unless it came as one of Unicode's."""
    backwards = text[::-1]
    is_in_order = text in _LIGATURES and backwards not in _LIGATURES
    return backwards if _class_of(backwards) == "R" and not is_in_order else text


def _is_level(glyphs: list[_Glyph]) -> bool:
    baselines = [glyph.baseline for glyph in glyphs]
    return max(baselines) - min(baselines) <= max(glyph.height for glyph in glyphs)


def _visual(glyphs: list[_Glyph]) -> list[str]:
    """From left to right: each letter with its marks, and the spaces."""
    marks = [glyph for glyph in glyphs if unicodedata.category(glyph.text[0]) == "Mn"]
    bases = [glyph for glyph in glyphs if unicodedata.category(glyph.text[0]) != "Mn"]
    bases.sort(key=lambda glyph: (glyph.origin, glyph.middle))
    origins = [base.origin for base in bases]
    for mark in marks:
        at = bisect(origins, mark.middle)
        base = min(
            bases[max(0, at - 2) : at + 1],
            key=lambda base: (
                base.text.isspace(),
                base.origin != mark.origin,
                abs(base.middle - mark.middle),
            ),
        )
        base.text += mark.text
        base.left, base.right = min(base.left, mark.left), max(base.right, mark.right)
    height = median(base.height for base in bases)
    visual = [bases[0].text]
    for left, right in pairwise(bases):
        least = _WIDE_SPACE if left.word == right.word else _NARROW_SPACE
        is_apart = min(right.left, right.origin) - left.right > least * height
        visual += [" ", right.text] if is_apart else [right.text]
    return visual


def _logical(visual: list[str], is_page_right_to_left: bool) -> str:
    """Undoes the bidirectional algorithm. A line with the same direction at both ends is taken to have it."""
    classes = "".join(map(_class_of, visual))
    strong = re.sub("[^LR]", "", classes) or "R"
    if strong[0] == strong[-1] == "R" or (is_page_right_to_left and "R" in (strong[0], strong[-1])):
        return _from_the_right(visual, classes)
    for run in reversed(list(_RIGHT_RUN.finditer(classes))):
        visual[run.start() : run.end()] = [_from_the_right(visual[run.start() : run.end()], run[0])]
    return "".join(visual)


def _from_the_right(visual: list[str], classes: str) -> str:
    for run in reversed(list(_LEFT_RUN.finditer(classes))):
        visual[run.start() : run.end()] = ["".join(visual[run.start() : run.end()])]
    return "".join(reversed(visual))


def _with_brackets_turned(text: str) -> str:
    """Some programs record a bracket as it is typed, and some as it is drawn."""
    for bracket in (_OPENING, _CLOSING):
        text = bracket.sub(lambda found: found[0].translate(_MIRRORED), text)
    return text

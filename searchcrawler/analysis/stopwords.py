"""Words that say too little to be searched for. They are in lower case, with their accents.

The lists are short on purpose. A common word that is missing from them weighs little anyway. The words that
open a question must be there, since pages seldom have them and they would weigh much.
"""

from collections.abc import Callable
from functools import cache

import tantivy

from searchcrawler.analysis.words import lower

# By stemmer. Those of English count everywhere, or a half-translated page would win an English question on
# "how" and "do". So the languages that have no stemmer stand there too, with words that no other has.
_QUESTION_WORDS = {
    "english": """how what when where which who whom whose why
        gì nào đâu nhiêu
        хто що чому коли скільки який яка яке які
        מה איך איפה מתי למה מדוע כיצד האם איזה איזו כמה מי
        ไหน อะไร ใคร ใด ที่ไหน เมื่อไร เมื่อไหร่ เมื่อใด ทำไม อย่างไร ยังไง กี่ เท่าไร เท่าไหร่ เท่าใด
        何 なに なん なぜ どう どこ どの どれ どんな いつ 誰 だれ
        什么 什麼 怎么 怎麼 怎样 怎樣 如何 为什么 為什麼 为何 為何 哪 哪里 哪裡 哪个 哪個 哪些 哪儿 谁 多少 何时 何時
        무엇 무엇인가 무엇인가요 무엇입니까 어떻게 어디 어디서 어디에 어디에서 언제 왜 누가 누구 어떤 어느 무슨 몇""",
    "arabic": "ما ماذا من متى أين اين كيف لماذا كم هل أي اي",
    "czech": "co kdo kde kdy jak proč kolik který která které kterém jaký jaká jaké jakou jakém",
    "danish": "hvad hvem hvor hvornår hvordan hvorfor hvilken hvilket hvilke",
    "dutch": "wat wie waar wanneer hoe waarom welk welke hoeveel",
    "finnish": "mikä mitä kuka missä milloin miten kuinka miksi",
    "french": "que qui quoi où quand comment pourquoi quel quelle quels quelles combien",
    "german": "was wer wen wem wessen wo wann wie warum wieso weshalb welche welcher welches welchen welchem "
    "wofür womit wodurch woher wohin worauf woraus wozu",
    "greek": "τι ποιος ποια ποιο ποιοι ποιες ποιον ποιου ποιους ποιας πού πότε πώς γιατί πόσο πόσα πόσοι πόσες",
    "hindi": "क्या कौन कहाँ कहां कब कैसे क्यों किस किसने किसे कितना कितने कितनी",
    "hungarian": "mi ki hol mikor hogyan miért melyik hány mennyi",
    "indonesian": "apa apakah siapa mana kapan bagaimana mengapa kenapa berapa",
    "italian": "cosa chi dove quando come perché quale qual quali quanto quanti quante",
    "norwegian": "hva hvem hvor når hvordan hvorfor hvilken hvilket hvilke",
    "persian": "چه چی چیست کیست کجا کجاست چگونه چطور چرا کدام چند آیا",
    "polish": "co czego czym kto kogo gdzie kiedy jak dlaczego ile czy który która które którym których "
    "jaki jaka jakie jaką jakim jakiej jakiego jakich",
    "portuguese": "quê quem onde quando como porque porquê qual quais quanto quantos quantas",
    "romanian": "ce cine unde când cum care cât câtă câți câte",
    "russian": "что чего чему чем кто кого кому кем где куда откуда когда как почему зачем сколько какой какая "
    "какое какие какого какому каким каком какую каких какими каков какова каково каковы",
    "spanish": "qué quién quiénes dónde cuándo cómo cuál cuáles cuánto cuánta cuántos cuántas",
    "swedish": "vad vem var när hur varför vilken vilket vilka",
    "turkish": "ne nedir neden neler nelerdir kim kimdir nerede nasıl niçin hangi kaç",
}
_OTHER_WORDS = {
    "english": """a about am an and are as at be been but by can could d did do does for from had has have i if
        in into is it its ll m me my of on or our re s should so t than that the their them then there these
        they this those to us ve was we were will with would you your
        là của và được những các đã
        של את על עם זה הוא היא
        ที่ ของ และ ใน เป็น การ ความ มี ได้ ให้ จะ ว่า กับ จาก โดย หรือ ก็ ซึ่ง คือ นี้ นั้น ไหม ครับ ค่ะ คะ นะ
        แล้ว ด้วย หน่อย สำหรับ อยู่ แต่ เพื่อ ยัง เลย กัน จึง เมื่อ ถ้า แห่ง บน มั้ย หรอ เหรอ จ้ะ จ๊ะ สิ เถอะ ล่ะ บ้าง นะคะ นะครับ
        から まで より など また ので のみ です ます ません ました でき できる する した して しま
        され れる ある あり いる いい なる なり ない たい だけ しか ので のに けど ですが ください
        くれる なかっ られる しまう でしょう だっ でした たら なら しない しよう
        この その あの これ それ こと もの ため よう という として について における では には とは でも
        的 了 是 在 和 与 與 或 吗 嗎 呢 吧 啊 之 把 被 这 這 那 我 你 请问 請問
        这里 這裡 那里 那裡 这个 這個 那个 那個 这些 這些 我们 我們 可以 以及 还是 還是""",
    "arabic": "في على إلى الى عن مع هو هي الذي التي أن ان أو او و هذا هذه كان كانت",
    "czech": "a i je jsou na o od po pro s se si v ve z ze že do k",
    "greek": "ο η το οι τα του της των τον την και σε στο στη στην με για από να που είναι",
    "hindi": "का के की को में से पर और है हैं था थी थे ने",
    "indonesian": "yang dan di ke dari untuk dengan ini itu adalah",
    "persian": "و در به از که را با این آن است برای",
    "polish": "i w we z ze na do o od po dla się jest są że",
    "romanian": "și şi de la în pe cu din pentru un o este sunt a al",
    "turkish": "ve ile bir bu için de da mi mı mu mü",
}
_LISTED_BY_TANTIVY = frozenset(
    "danish dutch finnish french german hungarian italian norwegian portuguese russian spanish swedish".split()  # noqa: SIM905
)


def is_stop_word(word: str, stemmer: str) -> bool:
    if len(word) == 1 and "ぁ" <= word <= "ゖ":  # a lone hiragana is a particle, or the ending of a verb
        return True
    is_listed = stemmer in _LISTED_BY_TANTIVY and not _without_stop_words(stemmer)(word)
    return is_listed or word in _own_lists(stemmer)[1]


def is_question_word(word: str, stemmer: str) -> bool:
    return word in _own_lists(stemmer)[0]


@cache
def _own_lists(stemmer: str) -> tuple[frozenset[str], frozenset[str]]:
    """The question words, and all."""
    asking, other = (
        frozenset(lower(f"{table['english']} {table.get(stemmer, '')}").split())
        for table in (_QUESTION_WORDS, _OTHER_WORDS)
    )
    return asking, asking | other


@cache
def _without_stop_words(stemmer: str) -> Callable[[str], list[str]]:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    return builder.filter(tantivy.Filter.stopword(stemmer)).build().analyze

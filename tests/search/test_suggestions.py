import pytest

from searchcrawler import Searcher
from tests.index.backends import BACK_ENDS, new_index, page

PAGES = {
    "/ja": "<title>ファイアウォールの設定</title><p>東京の図書館で設定ファイルを読む。Pythonの例です。",
    "/ja2": "<p>京都でファイルの保存をする。",
    "/zh": '<html lang="zh"><p>我们今天去图书馆看书。数据库的备份很重要。',
    "/th": '<html lang="th"><p>วันนี้ฉันไปโรงพยาบาลกับเพื่อน',
    "/ko": '<html lang="ko"><p>도서관에서 책을 읽었다.',
    "/hi": '<html lang="hi"><p>हिन्दी भारत की भाषा है',
}


@pytest.fixture(scope="module", params=BACK_ENDS)
def suggest(request, tmp_path_factory):
    with new_index(request.param, tmp_path_factory.mktemp("suggestions")) as index:
        index.put([page(path, html) for path, html in PAGES.items()])
        index.publish()
        yield Searcher(index).suggest


@pytest.mark.parametrize(
    ("typed", "suggestions"),
    [
        ("Ligh", ["lighthouse"]),
        ("keeper fo", ["keeper form"]),
        ("os.path.j", ["os.path.join"]),
        ("has_ta", ["has_table_privilege"]),
        ("hau", ["häusern"]),
        ("kite ", []),
        ("kite site:exa", []),
    ],
)
def test_suggestions_complete_the_last_word_in_its_context(searcher, typed, suggestions):
    assert searcher.suggest(typed) == suggestions


@pytest.mark.parametrize(
    ("typed", "suggestions"),
    [
        ("図", ["図書館"]),
        ("ファイ", ["ファイアウォール", "ファイル"]),
        ("東京の図書", ["東京の図書館"]),
        ("京都 ファイ", ["京都 ファイル"]),
        ("保存のファイ", ["保存のファイル"]),
        ("京", ["京都"]),
        ("图书", ["图书", "图书馆"]),
        ("โรงพยา", ["โรงพยาบาล"]),
        ("ฉันไปโรงพ", ["ฉันไปโรงพยาบาล"]),
        ("도서", ["도서관"]),
        ("हिन्", ["हिन्दी"]),
        ("設定のPy", ["設定のpython"]),
    ],
)
def test_a_word_is_completed_in_any_script(suggest, typed, suggestions):
    assert suggest(typed) == suggestions


@pytest.mark.parametrize(
    ("typed", "suggestions"),
    [
        ("設定", ["設定", "設定ファイル"]),
        ("ファイルの", ["ファイルの保存"]),
        ("数据库", ["数据库"]),
        ("โรงพยาบาล", ["โรงพยาบาล"]),
        ("の", []),
    ],
)
def test_a_whole_word_goes_on_with_the_next_unless_that_is_a_particle(suggest, typed, suggestions):
    assert suggest(typed) == suggestions

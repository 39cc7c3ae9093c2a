"""Seeds in a spreadsheet's table."""

import pytest

from searchcrawler.config.options import parse_options
from searchcrawler.errors import SearchcrawlerError

SEEDS = ("https://a.test/", "https://b.test/x,y")


@pytest.mark.parametrize("name", ["sites.csv", "sites.txt"])
@pytest.mark.parametrize(
    "text",
    [
        'Name,URL,Owner\nWiki,https://a.test/,noor@c.test\n"News, old","https://b.test/x,y",li@c.test\nSoon,,\n',
        "sep=;\nOur sites;;\n\nNr;Adresse;Notiz\n1;a.test;siehe c.test\n2;b.test/x,y;\n;;\n",
        "https://a.test/\tplan.docx\nhttps://b.test/x,y\tc.test\n",
        'https://a.test/,noor@c.test\n"https://b.test/x,y",li@c.test',
        'URL,Notes\nhttps://a.test/,https://c.test/\n"https://b.test/x,y","one\nhttps://c.test/two"',
        '#,Logo,Website\n1,https://c.test/a.png,a.test\n# 2,,d.test\n3,https://c.test/b.png,"b.test/x,y"',
        "URL\nhttps://a.test/\nhttps://b.test/x,y",
        "https://a.test/;https://b.test/x,y",
    ],
)
def test_only_the_column_of_urls_gives_seeds(write, name, text):
    options = parse_options({"seeds": write(text, name)})
    assert (options.seeds, options.logins) == (SEEDS, {})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Old,New\nhttps://a.test/,https://b.test/", "columns 1 and 2 both hold addresses"),
        ("Name,URL\nWiki,https://a.test/\nShop,ask Noor", "line 3: 'ask' is not a URL"),
        ("Name,URL\nShop,htps://b.test\nWiki,https://a.test/", "line 2: "),
        ('URL,Note\nhttps://a.test/,"old\nhttps://b.test/,new', "line 1: "),
        ("noor@c.test\n", "'noor@c.test' is not a URL"),
    ],
)
def test_a_doubt_about_a_table_is_named(write, text, words):
    with pytest.raises(SearchcrawlerError, match=words):
        parse_options({"seeds": write(text, "sites.csv")})

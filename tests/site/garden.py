"""A site with sections, dates, file types, authors and several languages."""

from tests.support.site import links, text, word

SETTINGS = '[[site]]\nseed = "{url}"\nfields = {{ author = ".by" }}\n'
_LANGUAGES = {
    "en": ("Watering", "Water the tulips early in the morning, and not when the sun is high."),
    "de": ("Gießen", "Gießen Sie die tulips früh am Morgen, wenn die Sonne noch tief steht."),
    "fr": ("Arrosage", "Arrosez les tulips tôt le matin, avant que le soleil ne soit haut."),
    "es": ("Riego", "Riegue los tulips temprano por la mañana, antes de que suba el sol."),
    "it": ("Irrigazione", "Annaffiate i tulips la mattina presto, prima che il sole sia alto."),
}


def _article(number, title, year):
    return (
        f'<html lang="en"><title>{title} {word(number)}</title>'
        f'<meta property="article:published_time" content="{year}-03-{number + 1:02}">'
        f'<p class="by">{"Ann Lee" if number % 2 else "Bo Chan"}</p>'
        f"<p>Roses like compost and a sunny place, says note {word(number)}.</p>"
    )


def _translated(lang):
    title, body = _LANGUAGES[lang]
    others = "".join(f'<link rel="alternate" hreflang="{one}" href="/{one}/water">' for one in _LANGUAGES)
    return f'<html lang="{lang}"><title>{title}</title>{others}<p>{body}</p>'


def pages():
    found = {f"/guides/{n}": _article(n, "Guide", 2023) for n in range(12)}
    found |= {f"/news/{n}": _article(n, "Report", 2024) for n in range(12, 16)}
    found |= {f"/{lang}/water": _translated(lang) for lang in _LANGUAGES}
    found |= {
        "/guides/": "<title>Growing guides</title><h1>Growing guides</h1><p>All about rosemary.</p>",
        "/news/": "<title>Club news</title><h1>Club news</h1><p>Who won a rosette.</p>",
        "/guides/list.txt": text("Planting list\n\nOrder roses in autumn."),
        "/arabic": '<html lang="ar" dir="rtl"><title>APT أدوات إدارة الحزم</title><p>مقدمة عن الأدوات.</p>'
        '<h2 id="s">GTK واجهات رسومية</h2><p>synaptic هو مدير حزم رسومي يعتمد على apt-get و dpkg في عمله.</p>'
        "<p>This paragraph on aptitude is not translated yet, and it only points to قسم 6.2 of the book.</p>",
        "/greeting": '<html lang="en"><title>Greetings</title><p>שלום is the word with which they say hello.</p>',
        "/words": "<title>Words</title><p>Crème brûlée. Привет. Łódź. 東京. Ελλάδα.</p>",
    }
    return {"/": f"<title>Garden club</title><p>Welcome.</p>{links(*found)}", **found}

"""A staff handbook, whose pages avoid the words that the tests ask with."""

from tests.support.site import word

LEAVE = (
    "<title>Annual leave</title><p>Staff get 25 paid days off each year. Ask your manager before booking.</p>"
)
REFUNDS = "<title>Refunds</title><p>Send the item back within 30 days and we will return your payment.</p>"
CARS = "<title>Your car</title><p>Change the oil every year, and check the tyres and brakes before a long drive.</p>"


def sections(name, count):
    """A page with one passage in each section."""
    filler = (
        "The committee met, read the minutes of its last meeting, and agreed on the date of the next one."
    )
    return f"<title>Minutes {word(name)}</title>" + "".join(
        f'<h2 id="s{n}">Meeting {n}</h2><p>{filler} It was number {word(name * 1000 + n)}.</p>'
        for n in range(count)
    )


OFFICE = """<title>The office</title><h1>The office</h1>
<h2 id="parking">Parking</h2><p>There are twelve spaces behind the building. They go to whoever arrives first,
except for the two by the door, which are kept for visitors.</p>
<h2 id="alarm">The alarm</h2><p>When the bell rings, leave by the nearest stairs and gather in the yard. Never use
the lift if you smell smoke or see flames. Extinguishers hang beside each door.</p>
<h2 id="kitchen">Kitchen</h2><p>Tea and coffee are free. Put your name on any food that you leave in the fridge,
which is emptied every Friday afternoon by the cleaners.</p>"""
GERMAN = {
    "/de/urlaub": "<title>Urlaub</title><p>Alle Angestellten haben im Jahr 25 freie Tage. Fragen Sie den Manager.</p>",
    "/de/rueckgabe": "<title>Rückgabe</title><p>Senden Sie die Ware in 30 Tagen zurück, und wir erstatten das Geld.</p>",
    "/de/auto": "<title>Ihr Auto</title><p>Wechseln Sie das Öl jedes Jahr, und prüfen Sie die Reifen.</p>",
}
HANDBOOK = {
    "/leave": LEAVE,
    "/refunds": REFUNDS,
    "/refunds?print=1": REFUNDS,
    "/cars": CARS,
    "/office": OFFICE,
    "/kestrel": "<title>Kestrel</title><p>Our payroll system. Log in with your staff number.</p>",
    "/falcons": "<title>Falcons</title><p>Small hawks and falcons, such as the kestrel, hover over fields.</p>",
    "https://shop.example.com/returns": "<title>Returns</title><p>We repay the full price of goods you send us.</p>",
    **{path: f'<html lang="de">{html}' for path, html in GERMAN.items()},
    **{f"/minutes/{n}": sections(n, 1) for n in range(60)},
}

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

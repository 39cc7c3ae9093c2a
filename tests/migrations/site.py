"""The site that the saved collections were crawled from. Their URLs hold its port, so that is fixed."""

from tests.extract.samples import pdf
from tests.support.site import Reply, links, redirect, text

PORT = 28417
ORIGIN = f"http://127.0.0.1:{PORT}"
_KITE = '<title>Kite</title><nav>Menu</nav><main><h1 id="top">Kite</h1><p>A bird that soars over hills.</p></main>'

FIRST_PAGES = {
    "/": '<title>Birds</title><p>Every bird.</p><a href="/moved">gliding raptor</a> '
    '<a href="/kite-again">forked tail</a>' + links("/kite", "/eule", "/guide.pdf", "/notes.txt", "/readme.md", "/slow"),
    "/kite": Reply(_KITE, headers={"ETag": '"1"'}),
    "/kite-again": _KITE,
    "/moved": redirect("/kite", 301),
    "/eule": '<html lang="de"><title>Eule</title><p>Eulen jagen über Hügeln, sagt der bird.</p>',
    "/guide.pdf": Reply(pdf(["A field guide to each bird."], title="Guide"), type="application/pdf"),
    "/notes.txt": text("Notes on a bird."),
    "/readme.md": Reply("# Read me\n\nFeed no bird.", type="text/markdown"),
}  # fmt: skip
# The killed crawl was waiting for /slow, and had not heard of /last.
PAGES = FIRST_PAGES | {
    "/slow": "<title>Heron</title><p>A patient bird.</p>" + links("/last"),
    "/last": "<title>Wren</title><p>A small bird.</p>",
}

"""A small site with one page for each thing that a search must get right."""

FILLER = "<p>" + "Plain words fill this long stretch of the page. " * 60 + "</p>"
MENU = '<nav><a href="/">Home</a> <a href="/">Compost</a> <a href="/">Sign in</a></nav>'

PAGES = {
    "/kite": "<title>Red kite</title><p>The red kite soars over hills.</p>",
    "/toys": "<title>Toys</title><p>A kite that is red, and a ball. Red kites sold here.</p>",
    "/birds/hawk": "<title>Hawks</title><p>The sparrowhawk hunts.</p>",
    "https://shop.example.org:8443/kite": "<title>Stunt flyer</title><p>A box kite.</p>",
    "/en": '<html lang="en"><p>Déjà vu 🌊 she was running past the café, ｗｉｄｅ awake, a ﬁsh on the Straße.</p>',
    "/de": '<html lang="de"><p>Die Kinder spielen vor den Häusern.</p>',
    "/fr": '<html lang="fr"><p>Les chevaux de la saison précédente.</p>',
    "/ru": '<html lang="ru"><p>Мы читали интересные книги.</p>',
    "/ar": '<html lang="ar"><p>ذهبت إلى المكتبة اليوم</p>',
    "/zh": '<html lang="zh"><p>我们今天去图书馆看书</p>',
    "/zh2": '<html lang="zh"><p>馆里有书和图</p>',
    "/ja": '<html lang="ja"><p>東京でラーメンを食べました。</p>',
    "/ko": '<html lang="ko"><p>도서관에서 책을 읽었다.</p>',
    "/th": '<html lang="th"><p>วันนี้ฉันไปห้องสมุดกับเพื่อน</p>',
    "/hi": '<html lang="hi"><p>हिन्दी भारत की भाषा है</p>',
    "/cpp": "<p>Templates in C++ are resolved early.</p>",
    "/cs": "<p>Generics in C# are reified.</p>",
    "/c": "<p>Macros in C are textual. C is small. Learn C.</p>",
    "/names": "<p>Call os.path.join or has_table_privilege, but don’t compute a+(b+7) with ->> there.</p>",
    "/words": "<p>The table has a privilege. Join the path of the os. The table has one privilege.</p>",
    "/flags": "<p>Pass the --dry-run option, or build with -DNO_THREADS.</p>",
    "/option": "<p>Another option entirely: a dry run.</p>",
    "/keeper": "<p>The lighthouse keeper has a form to fill.</p>",
    "/farm": "<p>A farm to till.</p>",
    "/backups": "<title>Backups</title><p>Restore a database from a dump with one command.</p>",
    "/de/half": '<html lang="de"><p>How do I do what I do? How do I find my database? My, how!</p>',
    "/about": "<title>About</title><p>How do I say what my name is? To be or not to be.</p>",
    "/spam": "<title>Offers</title><p>" + "bicycle " * 6 + "cheap " + "repair " * 6,
    "/bicycle": "<title>Bicycle repair</title><h1>Bicycle repair</h1><p>How to repair a bicycle chain.</p>",
    "/garden": f"<title>Garden</title>{MENU}<main><h1>Garden</h1><p>Mulch the beds in autumn, before the first "
    f"frost comes and while the soil is still warm.</p>{FILLER}<p>Turn the compost once a week so that air "
    "reaches the middle of the heap.</p></main><footer>Compost Ltd. All rights reserved.</footer>",
    "/manual": f'<title>Handbook</title><h1 id="top">Manual</h1><p>Covers the gearbox.</p><h2 id="install">Install'
    f'</h2>{FILLER}<p>Never oil the clutch.</p><h2 id="fine tuning">Tuning</h2><h3>Ratios</h3><p>Raise the '
    f'flywheel ratio.</p>{FILLER}<dl><dt id="Car.clutch">clutch()</dt><dd>Parts the engine from the wheels.</dl>',
    "/shop/oak-table": "<title>Oak desk | Woodshop</title><main><h1>Oak desk</h1><p>Solid and oiled.</p></main>",
    "/shop/all": "<title>Desks | Woodshop</title><main><h1>Desks</h1><ul>"
    + "".join(f"<li>{wood} desk with oak legs" for wood in ("Pine", "Ash", "Elm", "Birch"))
    + '<li><a href="/shop/oak-table">Oak desk</a></ul></main>',
    "/blog/sourdough": "<title>My sourdough starter - Crumbs</title><main><h1>My sourdough starter</h1>"
    f"<p>Feed the starter daily.</p>{FILLER}</main>",
    "/blog/tag/bread": "<title>Tag: bread - Crumbs</title><main><h1>Tag: bread</h1>"
    '<h2><a href="/blog/sourdough">My sourdough starter</a></h2><p>Feed the starter daily.</p></main>',
    "/hostile": "<title>T&#27;]0;owned&#7;</title><p>shrew \x1b[2J \x9b2J [/bold] done</p>",
    **{f"/list/{n}": f"<p>Pebble number {n}.</p>" for n in range(25)},
}

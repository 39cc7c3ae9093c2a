// Runs beside a page, in a world that the page's own scripts cannot change.

// A frame with an address is never loaded, so this is what `srcdoc` or a script has put there.
function framedBody(node) {
  const body = node.localName === "iframe" ? node.contentDocument?.body : null;
  return body?.hasChildNodes() ? body : null;
}

// As a reader sees them: a shadow tree stands in place of its host's children, and a slot holds what it was given.
function childrenOf(node) {
  if (node.shadowRoot) return node.shadowRoot.childNodes;
  const given = node.assignedNodes?.() ?? [];
  return given.length ? given : (framedBody(node) ?? node).childNodes;
}

// A number that changes when the text does, and is 0 while there is none.
function textHash(node = document.body ?? document, hash = 0) {
  if (node.nodeType === Node.TEXT_NODE) {
    const text = node.data.trim();
    for (let at = 0; at < text.length; at++) hash = (hash * 31 + text.charCodeAt(at)) | 0;
  } else if (!["script", "style", "noscript"].includes(node.localName)) {
    for (const child of childrenOf(node)) hash = textHash(child, hash);
  }
  return hash;
}

// The children of an iframe are not read as markup, so a div stands in for it.
function boxFor(frame, inert) {
  const box = inert.createElement("div");
  for (const attribute of frame.attributes) {
    if (attribute.name !== "srcdoc") box.setAttributeNode(attribute.cloneNode());
  }
  return box;
}

function copyOf(node, inert) {
  const copy = framedBody(node) ? boxFor(node, inert) : inert.importNode(node, false);
  for (const child of childrenOf(node)) {
    if (child.localName !== "noscript") copy.appendChild(copyOf(child, inert));
  }
  return copy;
}

function routeOf(url) {
  const [, path, query, place] = url.hash.match(/^#(!?\/[^?#]*)(?:\?([^#]*))?(?:#(.*))?/) ?? [, "/"];
  return { page: url.href.split("#")[0] + "#" + path, path, query: new URLSearchParams(query), place };
}

// A route has taken the fragment, so an app names a section in another way: `#/guide?id=setup` or `#/guide#setup`.
// A link that names a heading of this page shows which. The heading gets that fragment as its id, for hits to link to,
// and such a parameter leaves every link. Returns the address of the page, without it too.
function markSections(root) {
  const here = routeOf(location).page;
  const headings = new Map([...root.querySelectorAll(":is(h1,h2,h3,h4,h5,h6)[id]")].map((one) => [one.id, one]));
  const links = [...root.querySelectorAll('a[href*="#/"],a[href*="#!/"]')].flatMap((link) => {
    const href = link.getAttribute("href");
    return URL.canParse(href, document.baseURI) ? [[link, new URL(href, document.baseURI)]] : [];
  });
  const parameters = new Set();
  for (const url of [new URL(location), ...links.map(([, url]) => url)]) {
    const { page, query, place } = routeOf(url);
    if (page !== here) continue;
    for (const [name, id] of [...query, [null, new URLSearchParams(`=${place ?? ""}`).get("")]]) {
      if (!id || !headings.has(id)) continue;
      headings.get(id).id = url.hash.slice(1);
      parameters.add(name);
    }
  }
  const withoutSection = (url) => {
    const { path, query } = routeOf(url);
    const named = [...parameters].filter((name) => name && query.has(name));
    for (const name of named) query.delete(name);
    return named.length ? new URL(`#${path}?${query}`, url.href).href : null;
  };
  for (const [link, url] of links) link.setAttribute("href", withoutSection(url) ?? link.getAttribute("href"));
  return withoutSection(location) ?? location.href;
}

// `html` is null if it is longer than `limit`.
function snapshot(askedFor, limit) {
  const inert = document.implementation.createHTMLDocument("");
  const root = copyOf(document.documentElement, inert);
  const url = markSections(root);
  if (document.baseURI.split("#")[0] !== askedFor.split("#")[0]) {
    const base = inert.createElement("base");
    base.setAttribute("href", document.baseURI);
    (root.querySelector("head") ?? root).prepend(base);
  }
  const html = `<!doctype html>${root.outerHTML}`;
  return { url, html: html.length > limit ? null : html.toWellFormed() };
}

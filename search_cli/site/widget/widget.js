// searchcrawler's search dialog. Its options are the data- attributes of the script tag.
// This file is ASCII and builds its elements one by one, so it suits any encoding and Trusted Types.
(() => {
  "use strict";

  const BUTTON_TAG = "searchcrawler-button";
  if (customElements.get(BUTTON_TAG)) return; // included twice

  const STYLES = "{widget.css}";
  const HITS = 8;
  const LONGEST_QUERY = 1000;
  const PAUSE_MS = 50; // before a keystroke is searched for
  const TIMEOUT_MS = 10000;
  const SETTLED_MS = 2000; // results that stood so long were read
  const TEXTS = {
    button: "Search",
    placeholder: "Search",
    close: "Close",
    empty: "Type to search.",
    loading: "Searching\u2026",
    count: "Results: {}",
    all: "See all results ({})",
    none: "No results for {}.",
    corrected: "Showing results for {}.",
    instead: "Search instead for {}",
    suggested: "Did you mean {}?",
    missing: "Missing: {}",
    unavailable: "Search is not available just now.",
    unreachable: "The search server cannot be reached.",
    retry: "Try again",
    move: "to move",
    open: "to open",
  };

  const script = document.currentScript ?? document.querySelector('script[type=module][src*="/widget.js"]');
  const options = script.dataset;
  const ownText = (name) => script.getAttribute(`data-text-${name}`);
  const text = (name) => ownText(name) ?? TEXTS[name];

  // The server

  class Problem extends Error {} // its message is for the reader, and may end in `code`

  const serverOrigin = new URL(script.src).origin;
  let access; // a promise of whether this page may search, and whether queries are logged
  let logsQueries = false;
  let isBlockedByPolicy = false;
  let lastReported;

  function address(path, parameters) {
    const url = new URL(path, script.src);
    url.search = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
    return url.href;
  }

  async function get(path, parameters = {}, signal = new AbortController().signal) {
    const response = await fetch(address(path, parameters), {
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
      referrerPolicy: "no-referrer",
    });
    if (response.ok) return response.json();
    throw new Problem(response.status === 400 ? (await response.json()).error : text("unavailable"));
  }

  async function checkAccess() {
    const answer = await (access ??= get("widget.json"));
    logsQueries = answer.log_queries;
    if (answer.allowed) return;
    throw new Problem(
      location.protocol === "file:"
        ? "A page that is opened as a file may not search. Serve it, and name its origin with `--allow-origin`"
        : `This site may not use the search server. To let it, run \`searchcrawler serve --allow-origin ${location.origin}\``,
    );
  }

  function explain(error) {
    if (error instanceof Problem) return error.message;
    if (!isBlockedByPolicy) return text("unreachable");
    return `This site's content security policy blocks search. To let it, add \`connect-src ${serverOrigin}\``;
  }

  // Records a query that the reader settled on, once, and each hit that is opened.
  function report(results, opened) {
    if (!logsQueries || !results) return;
    const q = results.query.trim();
    const searched = Number(q !== lastReported);
    lastReported = q;
    if (!searched && !opened) return;
    const request = { method: "POST", keepalive: true, referrerPolicy: "no-referrer" };
    fetch(address("api/events", { q, site: options.site, searched, opened }), request).catch(() => {});
  }

  // Elements

  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children.filter(Boolean));
    return made;
  }

  function button(attributes, onClick, ...children) {
    const made = element("button", { type: "button", ...attributes }, ...children);
    made.addEventListener("click", () => onClick());
    return made;
  }

  function phrase(name, value) {
    const [before, after] = text(name).split("{}");
    return element("span", {}, before, after !== undefined && element("bdi", {}, value), after);
  }

  // The offsets count code points, which a string's own indexes do not.
  function marked(whole, highlights) {
    const characters = [...whole];
    const edges = [0, ...highlights.flat()];
    return edges.map((start, n) => {
      const run = characters.slice(start, edges[n + 1]).join("");
      return n % 2 ? element("mark", {}, run) : run;
    });
  }

  // By the share of words, since dir="auto" lets one Latin word at the start decide.
  // Within right-to-left text, one such word is enough.
  function directionOf(written, around = "ltr") {
    const words = written.match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
    const rightToLeft = words.filter((word) => /[\u0590-\u08ff\ufb1d-\ufefc]/.test(word));
    return rightToLeft.length > (around === "rtl" ? 0 : words.length / 3) ? "rtl" : "ltr";
  }

  function placeOf(hit) {
    let url = hit.url.replace(/^\w+:\/\/|\/$/g, "");
    try {
      url = decodeURI(url);
    } catch {} // its escapes are not UTF-8, and stay
    const facts = [hit.type !== "html" && hit.type.toUpperCase(), hit.date?.slice(0, 10)];
    return [...facts, hit.breadcrumbs.join(" \u203a ") || url].filter(Boolean).join(" \u00b7 ");
  }

  function snippetOf(hit) {
    const matching = hit.fragments.find((fragment) => fragment.highlights.length);
    if (!matching && !hit.section && !hit.missing.length && hit.description) return [hit.description];
    const fragment = matching ?? hit.fragments[0];
    if (!fragment) return [];
    const [lead, ...rest] = marked(fragment.text, fragment.highlights);
    // Only two lines are shown, so the first match must come within about one.
    const room = Math.floor(panel.clientWidth / 10);
    const isCut = rest.length && [...lead].length > room;
    const kept = isCut ? [...lead].slice(-room).join("").replace(/^\S*\s/, "") : lead;
    return [(isCut || fragment.cut_before) && "\u2026 ", kept, ...rest, fragment.cut_after && " \u2026"];
  }

  function optionFor(hit, number, results) {
    const dir = directionOf([hit.title, ...hit.fragments.map((fragment) => fragment.text)].join(" "));
    const part = (name, ...children) => {
      const made = element("span", { class: name }, ...children);
      made.dir = directionOf(made.textContent, dir);
      return made;
    };
    const heading = element("span", {}, part("title", ...marked(hit.title, hit.title_highlights)));
    if (hit.section && hit.section !== hit.title) heading.append(" \u203a\u00a0", part("section", hit.section));
    const option = element(
      "a",
      { id: `hit-${number}`, role: "option", tabindex: -1, href: new URL(hit.link), lang: hit.lang, dir },
      part("place", placeOf(hit)),
      heading,
      part("snippet", ...snippetOf(hit)),
      hit.missing.length && part("missing", phrase("missing", hit.missing.join(", "))),
    );
    option.addEventListener("pointermove", () => select(option));
    option.addEventListener("auxclick", (event) => event.button === 1 && report(results, option.href));
    option.addEventListener("click", (event) => {
      report(results, option.href);
      if (!wantsNewTab(event)) close(); // a hit on this very page loads nothing
    });
    return option;
  }

  const wantsNewTab = (event) => event.ctrlKey || event.metaKey || event.shiftKey;
  const icon = () => element("span", { class: "icon" });
  const key = (name) => element("kbd", {}, name);

  function searchButton(attributes) {
    const shortcut = /Mac|iP/.test(navigator.platform) ? "\u2318 K" : "Ctrl K";
    return button(
      { part: "button", "aria-haspopup": "dialog", "aria-keyshortcuts": "Control+K Meta+K", ...attributes },
      open,
      icon(),
      text("button"),
      element("kbd", { "aria-hidden": true }, shortcut),
    );
  }

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);

  function fillShadow(host, ...children) {
    const root = host.attachShadow({ mode: "open" });
    const language = ownText("button") === null ? { lang: "en", dir: "ltr" } : {}; // else the page's
    root.adoptedStyleSheets = [sheet];
    root.append(element("div", { class: "widget", "data-theme": options.theme ?? "auto", ...language }, ...children));
    return root;
  }

  const box = element("input", {
    role: "combobox",
    "aria-label": text("button"),
    "aria-autocomplete": "list",
    "aria-controls": "hits",
    "aria-expanded": false,
    placeholder: text("placeholder"),
    maxlength: LONGEST_QUERY,
    autocomplete: "off",
    autocapitalize: "off",
    autocorrect: "off",
    spellcheck: false,
    enterkeyhint: "go",
  });
  const status = element("p", { role: "status" });
  const offer = element("p", { class: "offer" });
  const list = element("div", { id: "hits", role: "listbox", "aria-label": text("button"), tabindex: -1, hidden: "" });
  const allResults = element("a", { hidden: "" });
  const hints = [key("\u2191"), key("\u2193"), text("move"), key("\u21b5"), text("open")];
  const panel = element(
    "div",
    { class: "panel", part: "dialog" },
    element("div", { class: "bar" }, icon(), box, button({ class: "close" }, close, text("close"))),
    element("div", { class: "notes" }, status, offer),
    list,
    element("div", { class: "foot" }, element("span", { class: "hints" }, ...hints), allResults),
  );
  const dialog = element("dialog", { "aria-label": text("button") }, panel);
  const cornerButton = searchButton({ class: "corner" });
  const host = element("searchcrawler-dialog", {});
  const root = fillShadow(host, cornerButton, dialog);

  // Searching

  let request; // aborts the search under way, if there is one
  let shown; // the results in the list, if any
  let shownAt;
  let afterAnswer; // an Enter that waits for the search under way
  let hasFailed = false; // its message then stays, or it would flicker with each key
  let selected;

  const asking = (q, exact) => ({ q, site: options.site, lang: document.documentElement.lang, exact: Number(exact) });
  const current = () => (request ? undefined : shown);

  async function search({ exact = false } = {}) {
    const q = box.value;
    request?.abort();
    const { signal } = (request = new AbortController());
    afterAnswer = undefined;
    box.dir = q ? directionOf(q) : "";
    dialog.classList.toggle("busy", Boolean(q.trim()));
    if (!q.trim()) show(undefined, text("empty"));
    else if (!shown && !hasFailed) show(undefined, text("loading"));

    let results, problem;
    try {
      await checkAccess();
      if (q.trim()) {
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
        const parameters = { ...asking(q, exact), typing: 1, per_page: HITS };
        results = await get("api/search", parameters, signal);
      }
    } catch (error) {
      problem = error;
    }
    if (signal.aborted) return;

    request = undefined;
    dialog.classList.remove("busy");
    hasFailed = Boolean(problem);
    if (problem) {
      access = undefined; // the server may come back with other options
      const [message, code] = explain(problem).split("`");
      show(undefined, element("span", {}, message, code && element("code", { dir: "ltr" }, code)), action(text("retry")));
    } else if (results) {
      showResults(results, exact);
      if (dialog.open) afterAnswer?.();
    }
  }

  function action(label, query = box.value, how = {}) {
    const act = () => {
      box.value = query;
      box.focus();
      search(how);
    };
    return button({}, act, label);
  }

  function showResults(results, exact) {
    const query = (results.completed ?? results.query).trim();
    const total = results.total.toLocaleString();
    const suggestion = results.suggested && action(phrase("suggested", results.suggested), results.suggested);
    if (!results.hits.length) show(results, phrase("none", query), suggestion);
    else if (results.corrected) {
      show(results, phrase("corrected", results.corrected), action(phrase("instead", query), query, { exact: true }));
    } else show(results, element("span", { class: "unseen" }, phrase("count", total)), suggestion);
    allResults.replaceChildren(phrase("all", total));
    allResults.href = address("./", asking(query, exact));
  }

  function show(results, message, offered) {
    const hits = (results?.hits ?? []).filter((hit) => /^https?:\/\//.test(hit.link));
    shown = results;
    shownAt = Date.now();
    status.replaceChildren(message);
    offer.replaceChildren(offered || "");
    list.replaceChildren(...hits.map((hit, number) => optionFor(hit, number, results)));
    list.hidden = allResults.hidden = !hits.length;
    list.scrollTop = 0;
    box.setAttribute("aria-expanded", !list.hidden);
    select(list.firstChild);
  }

  function select(option) {
    selected?.removeAttribute("aria-selected");
    selected = option;
    option?.setAttribute("aria-selected", true);
    if (option) box.setAttribute("aria-activedescendant", option.id);
    else box.removeAttribute("aria-activedescendant");
  }

  function move(step) {
    const all = [...list.children];
    select(all.at((all.indexOf(selected) + step) % all.length));
    selected?.scrollIntoView({ block: "nearest" });
    box.focus();
  }

  function enter(inNewTab) {
    if (request) afterAnswer = () => enter(inNewTab);
    else if (!shown) search();
    else if (!selected) report(shown);
    else if (!inNewTab) selected.click();
    else {
      report(shown, selected.href);
      window.open(selected.href, "_blank", "noopener");
    }
  }

  box.addEventListener("input", (event) => {
    const wasRead = current() && Date.now() - shownAt > SETTLED_MS;
    if (wasRead && !event.isComposing && !box.value.startsWith(shown.query.trim())) report(shown);
    search();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
  allResults.addEventListener("click", () => (lastReported = shown.query.trim())); // that page records it

  // Opening and closing

  function open(query) {
    attach();
    if (!dialog.open) dialog.showModal();
    if (query !== undefined) box.value = query;
    box.focus();
    box.select();
    access = undefined;
    if (query !== undefined || !current()) search();
  }

  function close() {
    dialog.close();
  }

  dialog.addEventListener("close", () => report(current()));
  addEventListener("pagehide", () => dialog.open && report(current()));

  let pressed; // a drag that only ends outside the panel is no click there
  dialog.addEventListener("pointerdown", (event) => (pressed = event.target));
  dialog.addEventListener("click", (event) => event.target === dialog && pressed === dialog && close());

  function isShortcut(event) {
    const isK = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() === "k" : event.code === "KeyK"; // any alphabet
    const isInEditor = event.composedPath()[0].isContentEditable; // where it makes a link
    return isK && (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && !isInEditor;
  }

  function onKeyDown(event) {
    if (event.isComposing || event.keyCode === 229) return; // the input method's key; Safari has only the number
    if (isShortcut(event)) dialog.open ? close() : open();
    else if (!dialog.open) return;
    else if (event.key === "Escape") close();
    else if (event.key === "ArrowDown") move(1);
    else if (event.key === "ArrowUp") move(-1);
    else if (event.key === "Enter" && root.activeElement === box) enter(wantsNewTab(event));
    else return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  // The page's own shortcuts cannot see that the focus is in a text box, so keys are kept from them.
  addEventListener("keydown", onKeyDown, true);
  for (const type of ["keydown", "keypress", "keyup"]) {
    addEventListener(type, (event) => dialog.open && event.stopImmediatePropagation(), true);
  }

  // The page

  function validSelector(selector) {
    try {
      if (selector) document.querySelector(selector);
      return selector;
    } catch {
      console.error(`searchcrawler: data-trigger="${selector}" is not a CSS selector. Write it like "#search".`);
    }
  }

  const trigger = validSelector(options.trigger);
  const placedButtons = document.getElementsByTagName(BUTTON_TAG);

  function attach() {
    if (!host.isConnected) {
      close(); // removal left it open, but no longer modal
      document.body?.append(host);
    }
    cornerButton.hidden = Boolean(trigger || placedButtons.length);
  }

  function start() {
    attach();
    new MutationObserver(attach).observe(document, { childList: true, subtree: true }); // a router may swap the body
  }

  function onClick(event) {
    if (!trigger || dialog.open || !event.composedPath().some((node) => node.matches?.(trigger))) return;
    event.preventDefault();
    event.stopPropagation(); // or a theme's own search would open too
    open();
  }

  addEventListener("click", onClick, true);
  addEventListener("securitypolicyviolation", ({ disposition, effectiveDirective, blockedURI }) => {
    const isOurs = effectiveDirective === "connect-src" && blockedURI.startsWith(serverOrigin);
    if (!isOurs || disposition !== "enforce" || isBlockedByPolicy) return;
    isBlockedByPolicy = true;
    if (hasFailed) search(); // Firefox names the cause only after the request has failed
  });
  customElements.define(
    BUTTON_TAG,
    class extends HTMLElement {
      constructor() {
        super();
        fillShadow(this, searchButton({}));
      }
    },
  );
  window.searchcrawler = { open, close };
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();

// Suggestions under the search box, as an ARIA combobox. The form works without them.

const form = document.querySelector("form.search");
const box = form.elements.q;
const list = document.getElementById("suggestions");
const announcement = document.getElementById("suggested");
const PAUSE_MS = 90;

let typed = box.value;
let chosen = -1; // -1 stands for what was typed
let timer, request;

function show(suggestions) {
  list.replaceChildren(
    ...suggestions.map((text, number) => {
      const option = document.createElement("li");
      const known = text.toLowerCase().startsWith(typed.toLowerCase()) ? typed.length : 0;
      const rest = document.createElement("b");
      rest.textContent = text.slice(known);
      option.append(text.slice(0, known), rest);
      option.id = `suggestion-${number}`;
      option.dir = "auto";
      option.setAttribute("role", "option");
      return option;
    }),
  );
  chosen = -1;
  list.hidden = !suggestions.length;
  box.setAttribute("aria-expanded", !list.hidden);
  box.removeAttribute("aria-activedescendant");
  announcement.textContent = list.hidden ? "" : `Suggestions: ${suggestions.length}`;
}

function cancelRequest() {
  clearTimeout(timer);
  request?.abort();
}

function close() {
  cancelRequest();
  show([]);
}

async function ask() {
  const parameters = new URLSearchParams(new FormData(form)); // with the site and the filters
  for (const name of ["sort", "lang"]) parameters.delete(name);
  request = new AbortController();
  try {
    const answer = await fetch(`${form.dataset.suggest}?${parameters}`, request);
    show(answer.ok ? (await answer.json()).suggestions : []);
  } catch (error) {
    if (error.name !== "AbortError") show([]);
  }
}

function open(delay) {
  typed = box.value;
  cancelRequest();
  if (typed.trim()) timer = setTimeout(ask, delay);
  else show([]);
}

function move(step) {
  cancelRequest();
  const options = [...list.children];
  const stops = options.length + 1;
  chosen = ((chosen + 1 + step + stops) % stops) - 1;
  options.forEach((option, number) => option.setAttribute("aria-selected", number === chosen));
  box.value = options[chosen]?.textContent ?? typed;
  box.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
}

box.setAttribute("role", "combobox");
box.setAttribute("aria-autocomplete", "list");
box.setAttribute("aria-controls", list.id);
box.setAttribute("aria-expanded", false);

box.addEventListener("input", () => open(PAUSE_MS));

box.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && list.hidden) open(0);
  else if (step) move(step);
  else if (event.key === "Escape" && !list.hidden) {
    box.value = typed;
    close();
  } else return;
  event.preventDefault();
});

box.addEventListener("blur", close);
form.addEventListener("submit", close);

// The back/forward cache keeps what was typed last, which is not the query of these results.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  form.reset();
  close();
  document.querySelector("[popover]:popover-open")?.hidePopover();
});

// The box keeps the focus, or the list would close before the click.
list.addEventListener("mousedown", (event) => event.preventDefault());
list.addEventListener("click", (event) => {
  const option = event.target.closest("li");
  if (!option) return;
  box.value = option.textContent;
  form.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  event.preventDefault();
  box.focus();
  box.select();
});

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
  request = new AbortController();
  try {
    const answer = await fetch(`${form.dataset.suggest}?${new URLSearchParams({ q: typed })}`, request);
    show(answer.ok ? (await answer.json()).suggestions : []);
  } catch (error) {
    if (error.name !== "AbortError") show([]);
  }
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

box.addEventListener("input", () => {
  typed = box.value;
  cancelRequest();
  if (typed.trim()) timer = setTimeout(ask, PAUSE_MS);
  else show([]);
});

box.addEventListener("keydown", (event) => {
  if (list.hidden || event.isComposing) return;
  if (event.key === "ArrowDown") move(1);
  else if (event.key === "ArrowUp") move(-1);
  else if (event.key === "Escape") {
    box.value = typed;
    close();
  } else return;
  event.preventDefault();
});

box.addEventListener("blur", close);
form.addEventListener("submit", close);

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

// Keeps the crawl view up to date, and says so whenever it is not.

import { patch } from "./patch.js";

const EVERY_MS = 3000;
const OLD_MS = 10_000;
const GIVE_UP_MS = 75_000; // longer than the server waits for a store, so that it can name the one that hangs

const [view, follow, notice, cause, age] = ["view", "follow", "notice", "cause", "age"].map((id) =>
  document.getElementById(id),
);
const hasFigures = () => view.querySelector(".figures") !== null;
// Going back may show a copy from the cache, of any age.
const isBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
let updated = isBack ? Math.min(Date.now(), Date.parse(view.dataset.made)) : Date.now();
let asked = 0; // when the request under way was sent
let problem = "";
let timer;

// Returns what is wrong, or "".
async function refresh() {
  let answer, markup;
  try {
    answer = await fetch(`crawl${location.search}`, { cache: "no-store", signal: AbortSignal.timeout(GIVE_UP_MS) });
    markup = await answer.text();
  } catch {
    return "The server cannot be reached. Check that searchcrawler serve is running.";
  }
  const fresh = new DOMParser().parseFromString(markup, "text/html").getElementById("view");
  if (!fresh) return `The server answered with error ${answer.status}.`;
  const outage = fresh.querySelector("#outage");
  if (outage && hasFigures()) return outage.textContent;
  if (follow.control.checked) {
    patch(view, fresh);
    updated = Date.now();
  }
  return "";
}

async function poll() {
  if (asked) return;
  clearTimeout(timer);
  if (follow.control.checked && !document.hidden) {
    asked = Date.now();
    problem = await refresh();
    asked = 0;
  }
  showNotice();
  timer = setTimeout(poll, EVERY_MS);
}

function showNotice() {
  const old = Date.now() - updated;
  const isLate = asked && old > OLD_MS && Date.now() - asked > EVERY_MS;
  const text = follow.control.checked ? problem || (isLate ? "The server has not answered yet." : "") : "Updates are paused.";
  if (cause.textContent !== text) cause.textContent = text; // or a screen reader would say it again
  const retry = follow.control.checked ? " This page keeps trying." : "";
  age.textContent = text && (hasFigures() ? `These figures are ${duration(old / 1000)} old.` : "") + retry;
  notice.classList.toggle("warning", text !== "");
  document.body.classList.toggle("is-old", text !== "");
}

function duration(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

follow.hidden = false;
follow.control.addEventListener("change", () => {
  showNotice();
  poll();
});
document.addEventListener("visibilitychange", poll);
setInterval(showNotice, 1000);
timer = setTimeout(poll, isBack ? 0 : EVERY_MS);

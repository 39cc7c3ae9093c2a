// Keeps the crawl view up to date, and leaves alone what the reader is using.

const EVERY_MS = 3000;
const follow = document.getElementById("follow");

async function refresh() {
  const answer = await fetch("crawl");
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const newer = fresh.getElementById(part.id);
    if (newer && !newer.isEqualNode(part) && !part.contains(document.activeElement)) part.replaceWith(newer);
  }
}

async function tick() {
  // If the server is down, the next poll tries again.
  if (follow.control.checked && !document.hidden) await refresh().catch(() => {});
  setTimeout(tick, EVERY_MS);
}

follow.hidden = false;
setTimeout(tick, EVERY_MS);

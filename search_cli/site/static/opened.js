// Reports an opened hit to the query log. Some browsers ignore `ping`, so a beacon takes its place.

for (const link of document.querySelectorAll("a[ping]")) {
  const address = link.getAttribute("ping");
  const report = (event) => event.button < 2 && navigator.sendBeacon(address);
  link.removeAttribute("ping");
  link.addEventListener("click", report);
  link.addEventListener("auxclick", report);
}

/* global BoardView, drawShow, element */
/* exported ROOT, localTime */

// Keeps a served page up to date, and does what only the browser can: local times, boards and addresses.

/** The address of the site's top. */
const ROOT = new URL(document.documentElement.dataset.root || ".", location.href).href;

/** @param {string} time by RFC 3339 */
function localTime(time) {
  const date = new Date(time);
  return isNaN(date.getTime()) ? time : date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {Element} part */
function finish(part) {
  for (const time of part.querySelectorAll("time")) {
    time.dateTime = time.textContent ?? "";
    time.textContent = localTime(time.dateTime);
  }
  for (const table of part.querySelectorAll(".table")) {
    const replay = /** @type {Replay | ShownReplay} */ (JSON.parse(element(".replay", table).textContent ?? ""));
    if ("rows" in replay) new BoardView(element(".board", table), replay).show(replay.plies.length);
    else drawShow(element(".shown", table), replay.plies.at(-1)?.show ?? replay.start);
  }
}

/** @param {HTMLElement} part */
async function keepFresh(part) {
  const pause = element(".tables") ? 700 : 2000;
  for (let shown = ""; ; ) {
    await new Promise((resume) => setTimeout(resume, pause));
    if (document.hidden || !getSelection()?.isCollapsed) continue;
    // A server that is being restarted will be back.
    const html = await fetch(location.href).then((answer) => answer.text()).catch(() => shown);
    const page = html === shown ? null : new DOMParser().parseFromString(html, "text/html");
    const fresh = page?.querySelector("#fresh");
    if (!page || !fresh) continue;
    shown = html;
    const scrolled = [...part.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
    const focused = part.querySelector("a:focus")?.getAttribute("href");
    part.replaceChildren(...fresh.childNodes);
    finish(part);
    part.querySelectorAll(".scroll").forEach((box, at) => (box.scrollLeft = scrolled[at] ?? 0));
    if (focused) element(`a[href="${CSS.escape(focused)}"]`, part)?.focus({ preventScroll: true });
  }
}

if (element("#fresh")) finish(element("#fresh"));
if (element("#fresh[data-served]")) void keepFresh(element("#fresh"));
if (element("#share")) {
  const address = new URL("?embed", location.href).href;
  element("#embed").textContent = `<iframe src="${address}" width="760" height="540" style="border: 0"></iframe>`;
  element("#player").append(element("#share"));
  document.body.classList.toggle("embedded", new URLSearchParams(location.search).has("embed"));
}

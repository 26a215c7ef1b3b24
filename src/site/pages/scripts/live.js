/* global BoardView, ROOT, build, drawShow, element, fetchPage */
/* exported replayIn, showLive */

// The games that are being played. One that ends stays for a while with its result, before another takes its place.

const RESULT_MS = 10_000;
const LISTED_RESULTS = 20;

/** @param {ParentNode} within */
function replayIn(within) {
  return /** @type {Replay | ShownReplay | null} */ (JSON.parse(within.querySelector("script.replay")?.textContent ?? "null"));
}

/**
 * @param {Element} table
 * @param {Replay | ShownReplay | null} replay
 */
function drawTable(table, replay) {
  if (!replay) return;
  const [board, plies] = [element(".board", table), replay.plies.length];
  if ("rows" in replay && board) new BoardView(board, replay).show(plies);
  else if (!("rows" in replay)) drawShow(element(".shown", table), replay.plies.at(-1)?.show ?? replay.start);
  element(".progress", table).textContent = plies ? `ply ${plies}` : "";
}

/** @param {HTMLElement} table */
async function showResult(table) {
  const href = `${ROOT}game/${table.dataset.id}.html`;
  table.classList.add("over");
  const replay = replayIn(await fetchPage(href));
  table.dataset.until = String(Date.now() + RESULT_MS);
  drawTable(table, replay);
  if (!replay) return element(".progress", table).replaceChildren("This game has no result, and will be played again.");
  const result = () => [build("b", {}, `${replay.ending.headline}.`), " ", build("a", { href }, "Watch the replay")];
  element(".progress", table).replaceChildren(...result());
  const list = element("#ended ul");
  list.prepend(build("li", {}, `${replay.names.join(" vs ")}: `, ...result()));
  if (!list.matches(":focus-within")) [...list.children].slice(LISTED_RESULTS).forEach((line) => line.remove());
  element("#ended").hidden = false;
}

/** @param {Document} page as the server has it now */
function showLive(page) {
  const sent = /** @type {HTMLTemplateElement} */ (page.querySelector("#running")).content.children;
  const running = new Map([...sent].map((table) => [table.getAttribute("data-id"), table]));
  const [tables, places] = [element("#tables"), running.size];
  const free = [];
  for (const table of /** @type {HTMLElement[]} */ ([...tables.children])) {
    const now = running.get(table.getAttribute("data-id"));
    running.delete(table.getAttribute("data-id"));
    if (now && !table.matches(".over")) drawTable(table, replayIn(now));
    else if (!table.matches(".over")) void showResult(table);
    else if (Number(table.dataset.until) < Date.now() && !table.matches(":hover, :focus-within")) free.push(table);
  }
  for (const waiting of running.values()) {
    const [table, place] = [document.importNode(waiting, true), free.shift()];
    if (place) place.replaceWith(table);
    else if (tables.childElementCount < places) tables.append(table);
    drawTable(table, replayIn(table));
  }
  element("#idle").hidden = places > 0;
}

if (element("#tables")) showLive(document);

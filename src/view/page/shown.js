/* global element, formatTime */
/* exported ShownScreen, drawShow, fitShows */

// The replay of a game without a board, which draws itself as text or as SVG.

/**
 * @typedef {{text?: string, svg?: string}} Show
 * @typedef {{seat: number, text: string, opening?: boolean, forced?: boolean, cpu_us?: number, credit_us?: number,
 *   info?: string}} ShownMove
 * @typedef {{id: string | null, game: string, look: "shown", names: string[], move_ms: (number | null)[], start: Show,
 *   plies: {moves: ShownMove[], show: Show}[], scores: number[] | null, places: number[], out: number[],
 *   ending: Ending, review?: Review}} ShownReplay
 */

/**
 * An SVG is only ever an image, in which no script runs and from which nothing is fetched.
 * @param {HTMLElement} frame with an `img` and a `pre`
 * @param {Show} show
 */
function drawShow(frame, { text, svg }) {
  const [image, words] = [element("img", frame), element("pre", frame)];
  [image.hidden, words.hidden] = [svg === undefined, svg !== undefined];
  if (svg !== undefined) image.setAttribute("src", `data:image/svg+xml,${encodeURIComponent(svg)}`);
  image.setAttribute("alt", text ?? "The game's picture");
  words.textContent = text ?? "This game draws no picture of itself.";
}

/**
 * Makes a frame's text as large as fits for all of these pictures. Gives their height as a part of their width.
 * @param {HTMLElement} frame
 * @param {Show[]} shows
 */
function fitShows(frame, shows) {
  let [columns, rows] = [20, 1];
  for (const lines of shows.map((show) => show.text?.split("\n") ?? [])) {
    rows = Math.max(rows, lines.length);
    columns = lines.reduce((most, line) => Math.max(most, line.length), columns);
  }
  frame.style.setProperty("--columns", String(columns));
  frame.style.setProperty("--rows", String(rows));
  return shows.some((show) => show.svg) ? 1 : (2.2 * rows) / columns;
}

class ShownScreen {
  /** @param {ShownReplay} replay */
  constructor(replay) {
    this.replay = replay;
    this.title = replay.game;
    this.tallness = fitShows(element("#shown"), [replay.start, ...replay.plies.map((step) => step.show)]);
    const blank = /** @type {HTMLTemplateElement} */ (document.querySelector("#seat")).content;
    element("#seats").replaceChildren(...replay.names.map(() => blank.cloneNode(true)));
    this.seats = [...element("#seats").children];
    this.seats.forEach((card, seat) => {
      element(".number", card).textContent = `seat ${seat}`;
      element(".name", card).textContent = replay.names[seat];
      const isTalkative = replay.plies.some(({ moves }) => moves.some((move) => move.seat === seat && move.info));
      element(".info", card).hidden = !isTalkative;
    });
    element("#line-up").textContent = replay.names.join(" vs ");
  }

  /** @param {number} plies */
  show(plies) {
    const { start, scores, places, out, plies: steps } = this.replay;
    const played = steps.slice(0, plies).flatMap((step) => step.moves);
    drawShow(element("#shown"), steps[plies - 1]?.show ?? start);
    this.seats.forEach((card, seat) => {
      const own = played.findLast((move) => move.seat === seat);
      const isOver = plies === steps.length && places.length > 0;
      card.classList.toggle("moved", own !== undefined && steps[plies - 1].moves.includes(own));
      element(".place", card).textContent = isOver ? `${out.includes(seat) ? "out, " : ""}place ${places[seat]}` : "";
      element(".score", card).textContent = isOver && scores ? String(Number(scores[seat].toPrecision(6))) : "–";
      element(".last", card).textContent = own?.text ?? "–";
      element(".time", card).textContent = formatTime(own?.cpu_us);
      element(".credit", card).textContent = formatTime(own?.credit_us);
      element(".info", card).textContent = own?.info ?? "";
    });
  }
}

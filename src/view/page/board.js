/* exported BoardView, CELL, PIECES, pause, shape, sideClass */
"use strict";

// Draws a replay's boards. It knows how pieces look, and no rule: the replay says what each move changes.

/**
 * @typedef {[cell: number, value: number]} Change
 * @typedef {{full: number[], changes: Change[]}} Wave
 * @typedef {{player: number, move: number[], changes: Change[], waves?: Wave[], material: number[],
 *   opening?: boolean, forced?: boolean, cpu_us?: number, credit_us?: number, info?: string}} Step
 * @typedef {{winner: number | null, reason: string, headline: string, explanation: string, evidence: [string, string][]}} Ending
 * @typedef {{id: string | null, game: string, rows: number, cols: number, look: string, across: number,
 *   names: string[], move_ms: (number | null)[], measure: string, start: number[][], material: number[],
 *   plies: Step[], leads: number[], ending: Ending, review?: Review}} Replay
 */

const CELL = 100;

/**
 * Adds an SVG element to `parent`.
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} [attributes]
 */
function shape(parent, tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return parent.appendChild(element);
}

/** @param {number} ms */
function pause(ms) {
  return new Promise((resume) => setTimeout(resume, ms));
}

/** @param {number} sign */
function sideClass(sign) {
  return sign > 0 ? "first" : sign < 0 ? "second" : "";
}

/**
 * A circle for player 1 and a diamond for player -1, around the origin.
 * @param {Element} parent
 * @param {number} sign
 * @param {number} radius
 * @param {string} style
 */
function token(parent, sign, radius, style) {
  if (sign > 0) return shape(parent, "circle", { r: radius, class: style });
  const half = radius * 0.88;
  const square = { x: -half, y: -half, width: 2 * half, height: 2 * half, rx: radius / 4 };
  return shape(parent, "rect", { ...square, transform: "rotate(45)", class: style });
}

/**
 * @param {Element} parent
 * @param {number} sign
 * @param {number} radius
 * @param {number[]} centre
 */
function orb(parent, sign, radius, [x, y]) {
  const group = shape(parent, "g", { transform: `translate(${x} ${y})` });
  token(group, sign, radius, "orb");
  shape(group, "circle", { cx: -radius / 4, cy: -radius / 3, r: radius / 4, class: "shine" });
}

/**
 * What a cell that is not empty holds, for each look.
 * @type {Record<string, (cell: Element, value: number) => void>}
 */
const PIECES = {
  orbs(cell, value) {
    const count = Math.abs(value);
    const [radius, spread] = [[23, 0], [19, 18], [17, 20], [15, 23]][count - 1] ?? [11, 27];
    for (let at = 0; at < count; at++) {
      const angle = 2 * Math.PI * (at / count + (count % 2 ? -1 / 4 : 1 / 8));
      orb(cell, value, radius, [spread * Math.cos(angle), spread * Math.sin(angle) + (count === 3 ? 4 : 0)]);
    }
  },
  // Only a cell that was covered from the start shows: the others lie under their dominoes.
  dominoes: (cell, value) => void token(cell, value, 24, "solid"),
  crosses(cell, value) {
    if (value > 0) shape(cell, "path", { d: "M-22-22L22 22M22-22L-22 22", class: "stroke" });
    else shape(cell, "circle", { r: 24, class: "stroke" });
  },
  cars(cell, value) {
    const car = shape(cell, "g", { transform: `rotate(${value > 0 ? 0 : -90})` });
    shape(car, "path", { d: "M-30-22H8L34 0L8 22H-30L-20 0Z", class: "solid" });
    token(car, value, 8, "pip");
  },
  discs(cell, value) {
    token(cell, value, 36, "solid");
    if (Math.abs(value) > 1) shape(cell, "text", { class: "number" }).append(String(Math.abs(value)));
  },
  track: (cell, value) => void token(cell, value, 36, "solid"),
};

class BoardView {
  /**
   * @param {Element} svg
   * @param {Replay} replay
   */
  constructor(svg, replay) {
    this.replay = replay;
    /** The board after each number of plies. */
    this.boards = [Int8Array.from(replay.start.flat())];
    this.extend(replay);
    const down = Math.ceil(this.boards[0].length / replay.across);
    const type = replay.look === "track" ? 0 : 8 + 2.2 * Math.max(down, replay.across);
    const [margin, width, height] = [type * 1.5, replay.across * CELL, down * CELL];
    svg.replaceChildren();
    svg.setAttribute("viewBox", `${-margin} ${-margin} ${width + 1.3 * margin} ${height + 1.3 * margin}`);
    svg.setAttribute("aria-label", `The board of ${replay.names.join(" against ")}`);
    this.tallness = height / width;
    for (let at = 0; type > 0 && at < Math.max(down, replay.across); at++) {
      const [along, aside] = [(at + 0.5) * CELL, -margin / 2];
      const label = (/** @type {number} */ x, /** @type {number} */ y) =>
        shape(svg, "text", { x, y, "font-size": Math.min(type, 60) }).append(String(at));
      if (at < replay.across) label(along, aside);
      if (at < down) label(aside, along);
    }
    this.cells = Array.from(this.boards[0], (_, at) => shape(svg, "g", { transform: `translate(${this.centre(at)})` }));
    /** @type {(number | undefined)[]} */
    this.drawn = [];
    this.dominoes = shape(svg, "g");
    this.marks = shape(svg, "g");
    this.air = shape(svg, "g");
    /** Counts the calls of `show`, so that an animation knows when it has been overtaken. */
    this.showing = 0;
  }

  /** @param {Replay} replay the same game, which may have gone on */
  extend(replay) {
    this.replay = replay;
    for (const step of replay.plies.slice(this.boards.length - 1)) {
      this.boards.push(this.boardInChain(this.boards.length, step.waves?.length ?? 0));
    }
  }

  /**
   * The board after so many plies, if the last has had only so many of its waves.
   * @param {number} plies
   * @param {number} waves
   */
  boardInChain(plies, waves) {
    const [board, step] = [this.boards[plies - 1].slice(), this.replay.plies[plies - 1]];
    for (const { changes } of [step, ...(step.waves ?? []).slice(0, waves)]) {
      for (const [at, value] of changes) board[at] = value;
    }
    return board;
  }

  /** @param {number} at */
  centre(at) {
    return [(at % this.replay.across) + 0.5, Math.floor(at / this.replay.across) + 0.5].map((part) => part * CELL);
  }

  /**
   * A rounded box around these cells.
   * @param {Element} parent
   * @param {number[]} cells in reading order
   * @param {number} inset
   * @param {string} style
   */
  box(parent, cells, inset, style) {
    const [[left, top], [right, bottom]] = [this.centre(cells[0]), this.centre(cells[cells.length - 1])];
    const reach = CELL / 2 - inset;
    const size = { width: right - left + 2 * reach, height: bottom - top + 2 * reach };
    shape(parent, "rect", { x: left - reach, y: top - reach, ...size, rx: 18 - inset / 2, class: style });
  }

  /**
   * @param {number} at
   * @param {number} value
   */
  drawCell(at, value) {
    if (this.drawn[at] === value) return;
    this.drawn[at] = value;
    const [cell, look] = [this.cells[at], this.replay.look];
    cell.replaceChildren();
    cell.setAttribute("class", `cell ${sideClass(value)} ${value && look !== "dominoes" ? "owned" : ""}`);
    shape(cell, "rect", { x: -47, y: -47, width: 94, height: 94, rx: 16, class: "ground" });
    if (value) PIECES[look](cell, value);
    if (look === "track") shape(cell, "text", { class: "number" }).append(String(at + 1));
  }

  /**
   * @param {Element} parent
   * @param {{player: number, changes: Change[]}} step
   */
  drawDomino(parent, { player, changes }) {
    const domino = shape(parent, "g", { class: `domino ${sideClass(player)}` });
    const cells = changes.map(([at]) => at);
    this.box(domino, cells, 7, "solid");
    const ends = cells.map((at) => this.centre(at));
    for (const end of ends) token(shape(domino, "g", { transform: `translate(${end})` }), player, 11, "pip");
    const [x, y] = [0, 1].map((axis) => (ends[0][axis] + ends[1][axis]) / 2);
    shape(domino, "path", { d: ends[0][0] === x ? `M${x - 28} ${y}h56` : `M${x} ${y - 28}v56`, class: "bar" });
  }

  /**
   * Shows the board after so many plies, with the last move marked.
   * @param {number} plies
   * @param {number | null} [wave] how many waves the last has had, if not all
   */
  show(plies, wave = null) {
    this.showing++;
    this.air.replaceChildren();
    this.marks.replaceChildren();
    const board = wave === null ? this.boards[plies] : this.boardInChain(plies, wave);
    board.forEach((value, at) => this.drawCell(at, value));
    const { changes } = this.replay.plies[plies - 1] ?? { changes: [] };
    if (this.replay.look !== "dominoes") {
      for (const [at, value] of changes) this.box(this.marks, [at], 3, value ? "last" : "last left");
      return;
    }
    while (this.dominoes.children.length > plies) this.dominoes.lastChild?.remove();
    this.replay.plies.slice(this.dominoes.children.length, plies).forEach((step) => this.drawDomino(this.dominoes, step));
    if (plies > 0) this.box(this.marks, changes.map(([at]) => at), 3, "last");
  }

  /**
   * Marks a move that was not played, until the next position is shown.
   * @param {number[]} cells
   */
  suggest(cells) {
    if (cells.length === 0) return;
    const boxes = this.replay.look === "dominoes" ? [cells] : cells.map((at) => [at]);
    for (const box of boxes) this.box(this.marks, box, 5, "better");
  }

  /**
   * Shows the orbs of one wave in flight, and then where they land.
   * @param {number} plies
   * @param {number} wave of the last of these plies, from 1
   * @param {number} beat the milliseconds that the first wave takes
   */
  async playWave(plies, wave, beat) {
    this.show(plies, wave - 1);
    const { player, waves = [] } = this.replay.plies[plies - 1];
    const showing = this.showing;
    // A long chain gathers pace.
    const duration = beat * Math.max(0.35, 0.96 ** (wave - 1));
    for (const at of waves[wave - 1].full) {
      this.drawCell(at, (this.drawn[at] ?? 0) - player * this.scatter(at, player, duration));
    }
    await pause(duration);
    if (showing === this.showing) this.show(plies, wave);
  }

  /**
   * Sends an orb to each cell beside this one, and says how many those are.
   * @param {number} at
   * @param {number} player
   * @param {number} duration
   */
  scatter(at, player, duration) {
    const [x, y] = this.centre(at);
    const ways = [[-CELL, 0], [CELL, 0], [0, -CELL], [0, CELL]].filter(
      ([right, down]) =>
        Math.min(x + right, y + down, this.replay.cols * CELL - x - right, this.replay.rows * CELL - y - down) > 0,
    );
    for (const [right, down] of matchMedia("(prefers-reduced-motion)").matches ? [] : ways) {
      const flier = shape(this.air, "g", { class: `flier ${sideClass(player)}` });
      orb(flier, player, 18, [x, y]);
      const transform = [0.15, 1].map((part) => `translate(${right * part}px, ${down * part}px)`);
      flier.animate({ transform }, { duration, easing: "ease-in-out", fill: "forwards" });
    }
    return ways.length;
  }
}

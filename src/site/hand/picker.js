/* global CELL, PIECES, shape, sideClass */
/* exported Picker */

// Lets a person pick a move on a board, by mouse, finger or keyboard. The server says which cells make which move.

/** @typedef {{json: string, from: number | null, to: number[], changes: Change[]}} Choice */

class Picker {
  /**
   * @param {Element} svg
   * @param {BoardView} board which is drawn in it
   * @param {(choice: Choice) => void} play
   */
  constructor(svg, board, play) {
    this.board = board;
    this.play = play;
    /** @type {Choice[]} */
    this.choices = [];
    this.player = 1;
    /** The first cell of a move that takes two clicks. @type {number | null} */
    this.picked = null;
    /** The cell under the mouse. @type {number | null} */
    this.hovered = null;
    this.dots = shape(svg, "g");
    this.ghost = shape(svg, "g", { class: "preview" });
    this.targets = board.cells.map((_, at) => this.addTarget(svg, at));
    this.targets[0].setAttribute("tabindex", "0");
    this.offer([], 1);
  }

  /**
   * @param {Element} svg
   * @param {number} at
   */
  addTarget(svg, at) {
    const [x, y] = this.board.centre(at).map((centre) => centre - CELL / 2);
    const target = shape(svg, "rect", { x, y, width: CELL, height: CELL, rx: 16, class: "target", role: "button", tabindex: -1 });
    const hover = (/** @type {number | null} */ cell) => {
      this.hovered = cell;
      this.previewAt(cell);
    };
    target.addEventListener("pointerenter", (event) => event.pointerType !== "touch" && hover(at));
    target.addEventListener("pointerleave", () => hover(null));
    target.addEventListener("focus", () => {
      this.targets.forEach((other) => other.setAttribute("tabindex", other === target ? "0" : "-1"));
      if (target.matches(":focus-visible")) this.previewAt(at);
    });
    target.addEventListener("blur", () => this.previewAt(this.hovered));
    target.addEventListener("click", () => this.click(at));
    target.addEventListener("keydown", (event) => this.press(event, at));
    return target;
  }

  /**
   * @param {KeyboardEvent} event
   * @param {number} at
   */
  press(event, at) {
    const { across } = this.board.replay;
    /** @type {Record<string, number>} */
    const steps = { ArrowUp: -across, ArrowDown: across, ArrowLeft: -1, ArrowRight: 1 };
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in steps) this.targets[at + steps[event.key]]?.focus();
    else if (event.key === "Enter" || event.key === " ") this.click(at);
    else if (event.key === "Escape") this.pick(null);
    else return;
    event.preventDefault();
  }

  /**
   * @param {Choice[]} choices none unless it is the person's turn
   * @param {number} player
   */
  offer(choices, player) {
    this.choices = choices;
    this.player = player;
    this.pick(null);
  }

  /**
   * The move that a click on this cell would make.
   * @param {number | null} at
   */
  choiceAt(at) {
    return this.choices.find(({ from, to }) => from === this.picked && at !== null && to.includes(at));
  }

  /** @param {number} at */
  click(at) {
    const choice = this.choiceAt(at);
    if (choice) this.play(choice);
    else this.pick(at !== this.picked && this.choices.some(({ from }) => from === at) ? at : null);
  }

  /**
   * Marks the cells that may be clicked next.
   * @param {number | null} picked
   */
  pick(picked) {
    this.picked = picked;
    const ends = new Set(this.choices.flatMap(({ from, to }) => (from === picked ? to : [])));
    const starts = new Set(this.choices.map(({ from }) => from));
    const { cols, look } = this.board.replay;
    this.dots.replaceChildren();
    this.targets.forEach((target, at) => {
      const value = this.board.drawn[at] ?? 0;
      const held = value ? `${Math.abs(value)} of player ${Math.sign(value)}` : "empty";
      target.setAttribute("aria-label", `row ${Math.floor(at / cols)}, column ${at % cols}: ${held}`);
      target.setAttribute("aria-disabled", String(!ends.has(at) && !starts.has(at)));
      target.classList.toggle("picked", at === picked);
      const [cx, cy] = this.board.centre(at);
      // A track's cells have their numbers in the middle.
      if (ends.has(at) && !value) shape(this.dots, "circle", { cx, cy: look === "track" ? cy + 32 : cy, r: 6, class: "dot" });
    });
    const focused = this.targets.findIndex((target) => target.matches(":focus-visible"));
    this.previewAt(focused >= 0 ? focused : this.hovered);
  }

  /** @param {number | null} at */
  previewAt(at) {
    this.preview(this.choiceAt(at));
  }

  /**
   * Draws what a move would change over the board.
   * @param {Choice | undefined} choice
   */
  preview(choice) {
    const { look } = this.board.replay;
    this.ghost.replaceChildren();
    if (!choice?.changes.length) return;
    if (look === "dominoes") return this.board.drawDomino(this.ghost, { player: this.player, changes: choice.changes });
    for (const [at, value] of choice.changes) {
      const cell = shape(this.ghost, "g", { transform: `translate(${this.board.centre(at)})`, class: sideClass(value) });
      shape(cell, "rect", { x: -47, y: -47, width: 94, height: 94, rx: 16, class: "ground" });
      if (value) PIECES[look](cell, value);
    }
  }
}

/* global BoardView, PACE, Picker, countWaves, describeMoves, drawShow, element, fitShows, pause, sideClass, textElement */

// A game that a person plays: it follows the server's state, and sends their moves. The address ends in the game's id.

/**
 * @typedef {{number: number, seat: number, view: string | null, legal: Choice[] | null, objection: string | null}} HandTurn
 * @typedef {{revision: number, title: string, names: string[], seats: number[], replay: Replay | ShownReplay | null,
 *   turn: HandTurn | null, has_resigned: boolean, places: number[] | null, stopped: string | null}} HandState
 */

/** More legal moves than `buttons` are in a list, and more than `list` are typed. */
const MOST_MOVES = { buttons: 16, list: 5000 };
const RETRY_MS = 2000;
const REFEREE_IS_GONE = "The referee does not answer. It may have been stopped, which would end this game.";

/**
 * A seat's view, with a line for each field.
 * @param {string} json
 */
function viewLines(json) {
  const view = JSON.parse(json);
  if (typeof view === "string") return view;
  if (typeof view !== "object" || view === null || Array.isArray(view)) return json;
  const written = (/** @type {unknown} */ value) => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.entries(view).map(([key, value]) => `${key}: ${written(value)}`).join("\n");
}

/**
 * A move as people read it.
 * @param {Choice} choice
 * @param {boolean} hasBoard
 */
function moveLabel({ json }, hasBoard) {
  if (hasBoard && json === "[]") return "Pass";
  return json.startsWith('"') && json !== '""' ? String(JSON.parse(json)) : json;
}

/**
 * How to make one of these moves.
 * @param {Choice[] | null} legal
 */
function turnHint(legal) {
  if (!legal || legal.length > MOST_MOVES.list) return "Type it as JSON.";
  if (legal.some(({ from, to }) => from !== null && to.includes(from))) {
    return "Choose a piece, and then where it goes. To take it off the board, choose it again.";
  }
  if (legal.some(({ from }) => from !== null)) return "Choose a piece, and then where it goes.";
  return legal.some(({ to }) => to.length > 0) ? "Choose a cell on the board, or a move below." : "Choose it below.";
}

/**
 * A heading and a sentence on where the game stands.
 * @param {HandState} state
 * @returns {[string, string]}
 */
function handStatus({ names, seats, replay, turn, has_resigned, places, stopped }) {
  if (stopped) return ["No result", stopped];
  if (places && replay) {
    const firsts = places.flatMap((place, seat) => (place === 1 ? [seat] : []));
    const isYours = seats.length === 1 && places.length > 1 && firsts.length === 1 && firsts[0] === seats[0];
    return [isYours ? "You win" : replay.ending.headline, replay.ending.explanation];
  }
  if (turn) return [seats.length > 1 ? `Your move, ${names[turn.seat]}` : "Your move", turnHint(turn.legal)];
  if (has_resigned) return ["You have resigned", "The result follows."];
  const bots = names.filter((_, seat) => !seats.includes(seat));
  return [bots.length === 1 ? `Waiting for ${bots[0]}` : "Waiting for the game", "It is not your turn."];
}

class HandPage {
  /** @param {string} id */
  constructor(id) {
    this.address = `api/play/${id}`;
    /** Ends the requests once the page turns to another game. */
    this.leaving = new AbortController();
    /** The turn that the person may answer now. @type {HandTurn | null} */
    this.turn = null;
    /** That of the last state that came. @type {number | null} */
    this.revision = null;
    /** @type {{view: BoardView, picker: Picker} | null} */
    this.board = null;
    /** The plies that the page shows. */
    this.plies = 0;
    for (const part of ["stage", "moves", "view", "form", "resign"]) element(`#hand-${part}`).hidden = true;
    for (const part of ["seats", "buttons", "moves ol"]) element(`#hand-${part}`).replaceChildren();
    this.say("The game is loading.", "");
  }

  get hasLeft() {
    return this.leaving.signal.aborted;
  }

  /**
   * Gives `null` if the server does not answer.
   * @param {string} query
   * @param {object} [posted]
   * @returns {Promise<HandState | {error: string} | null>}
   */
  request(query, posted) {
    const how = posted ? { method: "POST", body: JSON.stringify(posted) } : {};
    const options = { ...how, headers: { "referee-page": "1" }, signal: this.leaving.signal };
    return fetch(this.address + query, options).then((answer) => answer.json()).catch(() => null);
  }

  /**
   * @param {string} status
   * @param {string} detail
   * @param {boolean} [hasEnded]
   */
  say(status, detail, hasEnded = false) {
    element("#hand-status").textContent = status;
    element("#hand-detail").textContent = detail;
    element("#hand-objection").textContent = "";
    element("#hand-turn").classList.toggle("ended", hasEnded);
    if (!hasEnded) return;
    this.offer(null);
    for (const part of ["view", "form", "resign"]) element(`#hand-${part}`).hidden = true;
    element("#hand-buttons").replaceChildren();
  }

  async follow() {
    for (;;) {
      const state = await this.request(this.revision === null ? "" : `?after=${this.revision}`);
      if (this.hasLeft) return;
      if (!state) {
        element("#hand-objection").textContent = REFEREE_IS_GONE;
        this.revision = null;
        await pause(RETRY_MS);
      } else if ("error" in state) {
        return this.say("No game", `${state.error[0].toUpperCase()}${state.error.slice(1)}.`, true);
      } else if (state.revision !== this.revision) {
        this.revision = state.revision;
        await this.show(state);
        if (state.places || state.stopped) return;
      }
    }
  }

  /** @param {HandState} state */
  async show(state) {
    const { replay, turn } = state;
    this.offer(null);
    this.showSeats(state);
    if (replay) await this.showPlay(replay);
    if (this.hasLeft) return;
    const hasEnded = Boolean(state.places || state.stopped);
    Object.assign(element("#hand-resign"), { hidden: state.has_resigned, textContent: "Resign" });
    this.say(...handStatus(state), hasEnded);
    if (turn) this.showTurn(turn);
  }

  /** @param {HandState} state */
  showSeats({ title, names, seats, replay, places }) {
    document.title = `${title}: ${names.join(" vs ")}`;
    element("#hand-title").textContent = title;
    const scores = replay && "scores" in replay ? replay.scores : null;
    const cards = names.map((name, seat) => {
      const isYou = seats.includes(seat);
      const score = scores ? `, score ${Number(scores[seat].toPrecision(6))}` : "";
      const card = textElement("span", `${name}${isYou ? " (you)" : ""}`);
      card.classList.toggle("you", isYou);
      if (replay && "rows" in replay) {
        card.classList.add(sideClass(seat === 0 ? 1 : -1));
        card.prepend(Object.assign(document.createElement("i"), { className: "piece" }));
      } else {
        card.prepend(name.endsWith(`(seat ${seat})`) ? "" : `seat ${seat}: `);
        card.append(places ? `, place ${places[seat]}${score}` : "");
      }
      return card;
    });
    element("#hand-seats").replaceChildren(...cards);
  }

  /**
   * Brings the board or the picture, and the list of moves, up to date.
   * @param {Replay | ShownReplay} replay
   */
  async showPlay(replay) {
    const show = "rows" in replay ? null : (replay.plies.at(-1)?.show ?? replay.start);
    // The plies that were made before the page was opened are not animated.
    const isAnimated = this.board !== null;
    const view = "rows" in replay ? this.boardOf(replay) : null;
    const tallness = view?.tallness ?? fitShows(element("#hand-shown"), [show ?? {}]);
    element("#hand-stage").style.setProperty("--tallness", String(Math.max(tallness, 0.3)));
    element("#hand-stage").hidden = !view && !show?.text && !show?.svg;
    element("#hand-board").toggleAttribute("hidden", !view);
    element("#hand-shown").hidden = !show;
    if (show) drawShow(element("#hand-shown"), show);
    while (this.plies < replay.plies.length && !this.hasLeft) {
      this.plies++;
      element("#hand-moves").hidden = false;
      element("#hand-moves ol").prepend(textElement("li", describeMoves(replay, this.plies)));
      if (view && isAnimated) await this.animate(view);
    }
    view?.show(this.plies);
  }

  /** @param {Replay} replay */
  boardOf(replay) {
    if (!this.board) {
      const view = new BoardView(element("#hand-board"), replay);
      this.board = { view, picker: new Picker(element("#hand-board"), view, ({ json }) => void this.play(json)) };
    }
    this.board.view.extend(replay);
    return this.board.view;
  }

  /**
   * Shows the last ply with its waves, and for long enough to be told from the next.
   * @param {BoardView} view
   */
  async animate(view) {
    view.show(this.plies, 0);
    await pause(0.7 * PACE.wave);
    for (let wave = 1; wave <= countWaves(view.replay, this.plies) && !this.hasLeft; wave++) {
      await view.playWave(this.plies, wave, PACE.wave);
    }
  }

  /**
   * The controls stay where they are between turns, so that the page does not jump or lose the focus.
   * @param {HandTurn | null} turn
   */
  offer(turn) {
    this.turn = turn;
    this.board?.picker.offer(turn?.legal ?? [], turn?.seat === 1 ? -1 : 1);
    element("#hand-turn").classList.toggle("waiting", !turn);
    for (const button of document.querySelectorAll("#hand-buttons button, #hand-form button")) {
      button.setAttribute("aria-disabled", String(!turn));
    }
  }

  /** @param {HandTurn} turn */
  showTurn(turn) {
    const { view, objection } = turn;
    const [legal, hasBoard] = [turn.legal ?? [], this.board !== null];
    const isTyped = !turn.legal || legal.length > MOST_MOVES.list;
    // Beside a board, only the moves that have no cell get a button.
    const offBoard = legal.filter(({ to }) => to.length === 0);
    const pressed = offBoard.length <= MOST_MOVES.buttons ? offBoard : [];
    const hadFocus = element("#hand-buttons").contains(document.activeElement);
    element("#hand-buttons").replaceChildren(
      ...pressed.map((choice) => {
        const button = textElement("button", moveLabel(choice, hasBoard));
        button.addEventListener("click", () => void this.play(choice.json));
        return button;
      }),
    );
    if (hadFocus) element("#hand-buttons button")?.focus();
    const listed = isTyped ? [] : legal.map((choice) => new Option(moveLabel(choice, hasBoard), choice.json));
    element("#hand-list").replaceChildren(...listed);
    element("#hand-list").hidden = isTyped;
    element("#hand-json").hidden = !isTyped;
    element("#hand-form").hidden = !isTyped && pressed.length === legal.length;
    if (!objection) element("#hand-json").value = "";
    element("#hand-objection").textContent = objection;
    element("#hand-view").hidden = view === null;
    element("#hand-view pre").textContent = view === null ? "" : viewLines(view);
    this.offer(turn);
  }

  /** @param {string} json */
  async play(json) {
    const { turn, revision } = this;
    if (!turn) return;
    this.offer(null);
    const isTaken = await this.post({ turn: turn.number, json });
    if (!isTaken && !this.hasLeft && this.revision === revision) this.offer(turn);
  }

  /**
   * Says whether the server took it.
   * @param {object} posted
   */
  async post(posted) {
    const answer = await this.request("", posted);
    const trouble = answer ? "error" in answer && `That was refused: ${answer.error}.` : REFEREE_IS_GONE;
    if (trouble && !this.hasLeft) element("#hand-objection").textContent = trouble;
    return !trouble;
  }
}

function startHand() {
  /** @type {HandPage | null} */
  let page = null;
  const followAddress = () => {
    const id = /^#([0-9a-f]{32})$/.exec(location.hash)?.[1];
    page?.leaving.abort();
    page = id ? new HandPage(id) : null;
    element("#hand").hidden = !page;
    void page?.follow();
  };
  element("#hand-form").addEventListener("submit", (event) => {
    event.preventDefault();
    void page?.play(element(element("#hand-list").hidden ? "#hand-json" : "#hand-list").value);
  });
  element("#hand-list").addEventListener("change", () => {
    page?.board?.picker.preview(page.turn?.legal?.find(({ json }) => json === element("#hand-list").value));
  });
  // It takes two presses, since it lies close to the other controls.
  const resign = element("#hand-resign");
  resign.addEventListener("click", () => {
    if (resign.textContent === "Resign") resign.textContent = "Really resign?";
    else void page?.post({ resign: true });
  });
  resign.addEventListener("blur", () => (resign.textContent = "Resign"));
  addEventListener("hashchange", followAddress);
  followAddress();
}

if (element("#hand")) startHand();

/* global listGames, BoardView, ReviewCard, ShownScreen, drawChart, followPointer, pause, sideClass */
/* exported PACE, countWaves, describeMoves, element, formatTime, textElement */

// The replay's controls and figures. Text from bots only ever becomes the text of an element.

/** Milliseconds at normal speed. */
const PACE = { move: 520, wave: 300 };

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 */
function element(selector, within = document) {
  return /** @type {HTMLElement & {value: string}} */ (within.querySelector(selector));
}

/**
 * @param {string} tag
 * @param {string} textContent
 */
function textElement(tag, textContent) {
  return Object.assign(document.createElement(tag), { textContent });
}

/** @param {number | undefined} us */
function formatTime(us) {
  if (us === undefined) return "–";
  if (us < 1000) return `${us} µs`;
  const [value, unit] = us < 999_500 ? [us / 1e3, "ms"] : [us / 1e6, "s"];
  return `${value < 100 ? Number(value.toPrecision(3)) : Math.round(value)} ${unit}`;
}

/**
 * The waves of the last of so many plies.
 * @param {Replay | ShownReplay} replay
 * @param {number} plies
 */
function countWaves(replay, plies) {
  return "rows" in replay ? (replay.plies[plies - 1]?.waves?.length ?? 0) : 0;
}

/**
 * Who played what in the last of so many plies.
 * @param {Replay | ShownReplay} replay
 * @param {number} plies at least 1
 */
function describeMoves(replay, plies) {
  const step = replay.plies[plies - 1];
  const moves = "moves" in step ? step.moves : [{ ...step, seat: step.player > 0 ? 0 : 1, text: `[${step.move}]` }];
  const told = moves.map(({ seat, text, opening, forced }) =>
    opening || forced ? `the referee played ${text} for ${replay.names[seat]}` : `${replay.names[seat]} played ${text}`,
  );
  return told.join("; ");
}

/**
 * It has the counter's number, which is also the one in a link.
 * @param {Replay | ShownReplay} replay
 * @param {number} plies
 * @param {number | null} wave
 */
function caption(replay, plies, wave) {
  if (plies === 0) return "The start.";
  const waves = countWaves(replay, plies);
  const whole = waves > 0 ? `, ${waves} wave${waves > 1 ? "s" : ""}` : "";
  const chain = wave === null ? whole : `, wave ${wave} of ${waves}`;
  return `After ${plies} ${plies > 1 ? "plies" : "ply"}: ${describeMoves(replay, plies)}${chain}.`;
}

/** The parts of the page that only a board game has. */
class BoardScreen {
  /** @param {Replay} replay */
  constructor(replay) {
    this.replay = replay;
    this.title = `${replay.game} ${replay.rows}×${replay.cols}`;
    this.board = new BoardView(element("#board"), replay);
    this.tallness = this.board.tallness;
    this.moveCursor = drawChart(element("#chart"), replay);
    element("#lead").hidden = replay.leads.length === 0;
    element("#lead figcaption").textContent = `lead in ${replay.measure}`;
    const lines = replay.plies.reduce((most, { info }) => Math.max(most, info?.split("\n").length ?? 0), 2);
    element("#sides").style.setProperty("--lines", String(lines));
    [1, -1].forEach((sign, index) => {
      for (const name of document.querySelectorAll(`#player .${sideClass(sign)} .name`)) name.textContent = replay.names[index];
      const side = element(`.side.${sideClass(sign)}`);
      side.title = `${replay.names[index]}, player ${sign}`;
      element(".info", side).hidden = replay.plies.every((step) => step.info === undefined);
    });
  }

  /**
   * Shows the board and the figures after so many plies.
   * @param {number} plies
   * @param {number | null} [wave] how many waves the last has had, if not all
   */
  show(plies, wave = null) {
    const { replay } = this;
    const [played, last] = [replay.plies.slice(0, plies), replay.plies[plies - 1]];
    // The material changes once the chain is over.
    const counted = wave !== null && wave < countWaves(replay, plies) ? replay.plies[plies - 2] : last;
    [1, -1].forEach((sign, index) => {
      const [side, own] = [element(`.side.${sideClass(sign)}`), played.findLast((step) => step.player === sign)];
      side.classList.toggle("moved", last?.player === sign);
      const material = (counted ?? replay).material[index];
      element(".material", side).textContent = String(material);
      element(".measure", side).textContent = material === 1 ? replay.measure.replace(/s\b/, "") : replay.measure;
      element(".time", side).textContent = formatTime(own?.cpu_us);
      element(".credit", side).textContent = formatTime(own?.credit_us);
      element(".info", side).textContent = own?.info ?? "";
    });
    this.moveCursor(plies);
    this.board.show(plies, wave);
  }
}

/**
 * Fills in what stays the same for a whole game.
 * @param {Replay | ShownReplay} replay
 * @param {BoardScreen | ShownScreen} screen
 */
function introduce(replay, screen) {
  document.title = replay.names.join(" vs ");
  const times = new Set(replay.move_ms.flatMap((ms) => (ms ? [formatTime(ms * 1000)] : [])));
  const clock = times.size ? ` · ${[...times].join(" and ")} a move` : "";
  element("#player").classList.toggle("has-board", screen instanceof BoardScreen);
  element("#stage").style.setProperty("--tallness", String(Math.max(screen.tallness, 0.3)));
  element("#review").hidden = element("#note").hidden = !replay.review;
  element("#conditions").textContent = screen.title + clock;
  element("#slider").setAttribute("max", String(replay.plies.length));
  element("#ending").className = `card ${screen instanceof BoardScreen ? sideClass(replay.ending.winner ?? 0) : ""}`;
  element("#ending h2").textContent = replay.ending.headline;
  element("#ending p").textContent = replay.ending.explanation;
  element("#evidence").replaceChildren();
  for (const [title, body] of replay.ending.evidence) {
    const box = Object.assign(textElement("pre", body), { tabIndex: 0 });
    element("#evidence").append(textElement("h3", title), box);
    // A traceback comes last, after any amount of debug output.
    if (title.includes("stderr")) box.scrollTop = box.scrollHeight;
  }
}

/** Browsers refuse a page that rewrites its address many times a second. */
const ADDRESS_PAUSE_MS = 300;

class Viewer {
  /**
   * @param {Replay | ShownReplay} replay
   * @param {string} address what a link to this game has before its ply
   */
  constructor(replay, address) {
    this.replay = replay;
    this.address = address;
    this.plies = 0;
    /** While the last ply is shown wave by wave: how many it has had. @type {number | null} */
    this.wave = null;
    this.screen = "rows" in replay ? new BoardScreen(replay) : new ShownScreen(replay);
    this.review = replay.review && new ReviewCard(replay.review, replay.names);
    /** Stands for the playing that is going on. @type {symbol | null} */
    this.run = null;
    /** The timer until the address may be rewritten again, and whether it must be then. */
    this.rewrite = { timer: 0, isDue: false };
    introduce(replay, this.screen);
  }

  /** Whether the last ply has waves to come. */
  get isInChain() {
    return this.wave !== null && this.wave < countWaves(this.replay, this.plies);
  }

  /**
   * @param {number} plies
   * @param {number | null} [wave]
   */
  show(plies, wave = null) {
    const { length } = this.replay.plies;
    const within = (/** @type {number} */ number, /** @type {number} */ most) =>
      Math.max(0, Math.min(Math.round(number) || 0, most));
    this.plies = within(plies, length);
    const waves = countWaves(this.replay, this.plies);
    this.wave = wave === null || waves === 0 ? null : within(wave, waves);
    const inChain = this.isInChain && !this.run ? `&wave=${this.wave}` : "";
    element("#slider").value = String(this.plies);
    element("#link").textContent = `${this.plies} / ${length}`;
    element("#link").setAttribute("href", `#${this.address}ply=${this.plies}${inChain}`);
    element("#move").textContent = caption(this.replay, this.plies, this.wave);
    element("#ending").classList.toggle("reached", this.plies === length && !this.isInChain);
    this.screen.show(this.plies, this.wave);
    const better = this.review?.show(this.plies) ?? [];
    if (this.screen instanceof BoardScreen) this.screen.board.suggest(better);
  }

  /** It stops before the move's chain, where the better move can still be seen. */
  seekMistake() {
    const plies = this.review?.nextMistake(this.plies);
    if (plies !== undefined) this.seek(plies, 0);
  }

  /**
   * Shows a position, and has the address name it, so that a reload comes back to it.
   * @param {number} plies
   * @param {number | null} [wave]
   */
  go(plies, wave) {
    this.show(plies, wave);
    this.keepAddress();
  }

  keepAddress() {
    const link = element("#link").getAttribute("href");
    this.rewrite.isDue = this.rewrite.timer !== 0;
    if (this.rewrite.isDue || link === location.hash) return;
    history.replaceState(null, "", link);
    this.rewrite.timer = setTimeout(() => {
      this.rewrite.timer = 0;
      if (this.rewrite.isDue) this.keepAddress();
    }, ADDRESS_PAUSE_MS);
  }

  /**
   * Pauses, and goes where the user asked.
   * @param {number} plies
   * @param {number | null} [wave]
   */
  seek(plies, wave) {
    this.setRun(null);
    this.go(plies, wave);
  }

  /** Ends all that this game has going on, so that another can take the page. */
  close() {
    this.setRun(null);
    this.screen.show(0);
    clearTimeout(this.rewrite.timer);
  }

  /** @param {symbol | null} run */
  setRun(run) {
    this.run = run;
    element("#play").classList.toggle("playing", run !== null);
    element("#play").setAttribute("aria-label", run ? "Pause" : "Play");
  }

  async playWave() {
    const wave = (this.wave ?? 0) + 1;
    this.go(this.plies, wave);
    if (this.screen instanceof BoardScreen) await this.screen.board.playWave(this.plies, wave, paced(PACE.wave));
  }

  /** @param {number} last the number of plies at which it stops */
  async play(last) {
    const run = Symbol();
    this.setRun(run);
    while (this.run === run) {
      if (this.isInChain) {
        await this.playWave();
        if (this.run === run && !this.isInChain && this.plies < last) await pause(paced(PACE.move));
      } else if (this.plies < last) {
        this.go(this.plies + 1, 0);
        if (this.isInChain || this.plies < last) await pause(paced(this.isInChain ? 0.7 * PACE.wave : PACE.move));
      } else {
        this.seek(this.plies);
      }
    }
  }

  toggle() {
    const { length } = this.replay.plies;
    if (this.run) return this.seek(this.plies, this.wave);
    if (this.plies === length && !this.isInChain) this.go(0);
    void this.play(length);
  }

  /** @param {boolean} isByWave it is anyway when paused in a chain */
  forward(isByWave) {
    if (this.isInChain && (isByWave || !this.run)) {
      this.setRun(null);
      void this.playWave();
    } else if (isByWave && this.plies < this.replay.plies.length) {
      this.seek(this.plies + 1, 0);
    } else {
      this.seek(this.plies);
      void this.play(Math.min(this.plies + 1, this.replay.plies.length));
    }
  }

  /** @param {boolean} isByWave it is anyway when paused in a chain */
  back(isByWave) {
    const pausedAt = this.run ? null : this.wave;
    const wave = isByWave ? (this.wave ?? countWaves(this.replay, this.plies)) : pausedAt;
    if (wave) this.seek(this.plies, wave - 1);
    else this.seek(this.plies - 1);
  }
}

/** @param {number} ms at normal speed */
function paced(ms) {
  return ms / Number(element("#speed").value);
}

/** @param {Element[]} sources the elements that hold the replays */
function startPlayer(sources) {
  const replayAt = (/** @type {number} */ at) => /** @type {Replay | ShownReplay} */ (JSON.parse(sources[at].textContent ?? ""));
  /** @type {Viewer} */
  let viewer;
  const followAddress = () => {
    const address = new URLSearchParams(location.hash.slice(1));
    const game = Number(address.get("game")) - 1 in sources ? Number(address.get("game")) : 1;
    viewer?.close();
    viewer = new Viewer(replayAt(game - 1), sources.length > 1 ? `game=${game}&` : "");
    element("#games").value = String(game);
    viewer.show(Number(address.get("ply")), address.has("wave") ? Number(address.get("wave")) : null);
  };
  if (sources.length > 1) listGames(sources.length, replayAt);
  /** @type {[button: string, key: string, act: (event: MouseEvent | KeyboardEvent) => void][]} */
  const actions = [
    ["#to-start", "Home", () => viewer.seek(0)],
    ["#back", "ArrowLeft", (event) => viewer.back(event.shiftKey)],
    ["#play", " ", () => viewer.toggle()],
    ["#forward", "ArrowRight", (event) => viewer.forward(event.shiftKey)],
    ["#to-end", "End", () => viewer.seek(Infinity)],
    ["#next-mistake", "n", () => viewer.seekMistake()],
  ];
  for (const [button, , act] of actions) element(button).addEventListener("click", act);
  // Space works a control that was reached with Tab. One that was only clicked leaves it to the replay.
  let wasPointedAt = false;
  addEventListener("pointerdown", () => (wasPointedAt = true));
  addEventListener("keydown", (event) => {
    wasPointedAt &&= event.key !== "Tab";
    const action = actions.find(([, key]) => key === event.key);
    const isOnControl = event.target instanceof Element && event.target.matches("button, select, summary");
    const isTaken = event.key === " " && isOnControl && !wasPointedAt;
    if (!action || isTaken || event.target === element("#games-filter") || event.altKey || event.ctrlKey || event.metaKey) return;
    if (element(action[0]).closest("[hidden]")) return;
    event.preventDefault();
    // Some browsers press a button when the key is released.
    if (event.key === " " && isOnControl && event.target instanceof HTMLElement) event.target.blur();
    action[2](event);
  });
  for (const chart of ["#chart", "#scores"]) {
    followPointer(element(chart), (across) => viewer.seek(across * viewer.replay.plies.length));
  }
  element("#slider").addEventListener("input", () => viewer.seek(Number(element("#slider").value)));
  addEventListener("hashchange", followAddress);
  element("#player").hidden = false;
  followAddress();
}

if (document.querySelector("#player")) startPlayer([...document.querySelectorAll("script.replay")]);

/* global BoardView, ShownScreen, drawChart, sideClass */
/* exported element, formatTime */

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

/** @param {number | undefined} us */
function formatTime(us) {
  if (us === undefined) return "–";
  if (us < 1000) return `${us} µs`;
  const [value, unit] = us < 999_500 ? [us / 1e3, "ms"] : [us / 1e6, "s"];
  return `${value < 100 ? Number(value.toPrecision(3)) : Math.round(value)} ${unit}`;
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

  /** @param {number} plies */
  describe(plies) {
    const step = this.replay.plies[plies - 1];
    if (!step) return "The start.";
    const [name, move, waves] = [this.replay.names[step.player > 0 ? 0 : 1], `[${step.move}]`, step.waves?.length];
    const played = step.opening || step.forced ? `the referee plays ${move} for ${name}` : `${name} plays ${move}`;
    return `Ply ${plies - 1}: ${played}${waves ? `, ${waves} wave${waves > 1 ? "s" : ""}` : ""}.`;
  }

  /**
   * Shows the board and the figures after so many plies.
   * @param {number} plies
   * @param {boolean} [isAnimated]
   */
  async show(plies, isAnimated) {
    const { replay } = this;
    const [played, last] = [replay.plies.slice(0, plies), replay.plies[plies - 1]];
    [1, -1].forEach((sign, index) => {
      const [side, own] = [element(`.side.${sideClass(sign)}`), played.findLast((step) => step.player === sign)];
      side.classList.toggle("moved", last?.player === sign);
      const material = (last ?? replay).material[index];
      element(".material", side).textContent = String(material);
      element(".measure", side).textContent = material === 1 ? replay.measure.replace(/s\b/, "") : replay.measure;
      element(".time", side).textContent = formatTime(own?.cpu_us);
      element(".credit", side).textContent = formatTime(own?.credit_us);
      element(".info", side).textContent = own?.info ?? "";
    });
    const note = { hidden: !last?.note, textContent: last?.note?.text, className: last?.note?.marked ? "marked" : "" };
    Object.assign(element("#note"), note);
    this.moveCursor(plies);
    if (isAnimated) await this.board.animate(plies, () => PACE.wave / Number(element("#speed").value));
    else this.board.show(plies);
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
  element("#conditions").textContent = screen.title + clock;
  element("#slider").setAttribute("max", String(replay.plies.length));
  element("#ending").className = `card ${screen instanceof BoardScreen ? sideClass(replay.ending.winner ?? 0) : ""}`;
  element("#ending h2").textContent = replay.ending.headline;
  element("#ending p").textContent = replay.ending.detail;
  const text = (/** @type {string} */ tag, /** @type {string} */ textContent) =>
    Object.assign(document.createElement(tag), { textContent });
  element("#evidence").replaceChildren(...replay.ending.evidence.flatMap(([title, body]) => [text("h3", title), text("pre", body)]));
}

class Viewer {
  /**
   * @param {Replay | ShownReplay} replay
   * @param {string} address what a link to this game has before its ply
   */
  constructor(replay, address) {
    this.replay = replay;
    this.address = address;
    this.plies = 0;
    this.screen = "rows" in replay ? new BoardScreen(replay) : new ShownScreen(replay);
    /** Stands for the run of `play` that is going on. @type {symbol | null} */
    this.run = null;
    introduce(replay, this.screen);
  }

  /**
   * @param {number} plies
   * @param {boolean} [isAnimated]
   */
  async go(plies, isAnimated = false) {
    const { length } = this.replay.plies;
    this.plies = Math.max(0, Math.min(Math.round(plies) || 0, length));
    element("#slider").value = String(this.plies);
    element("#link").textContent = `${this.plies} / ${length}`;
    element("#link").setAttribute("href", `#${this.address}ply=${this.plies}`);
    element("#move").textContent = this.screen.describe(this.plies);
    element("#ending").classList.toggle("reached", this.plies === length);
    await this.screen.show(this.plies, isAnimated && this.plies === plies);
  }

  /**
   * Pauses, and goes where the user asked.
   * @param {number} plies
   * @param {boolean} [isAnimated]
   */
  seek(plies, isAnimated) {
    this.setRun(null);
    void this.go(plies, isAnimated);
    // Browsers refuse a page that rewrites its address many times a second.
    clearTimeout(Viewer.rewrite);
    Viewer.rewrite = setTimeout(() => history.replaceState(null, "", element("#link").getAttribute("href")), 300);
  }

  static rewrite = 0;

  /** @param {symbol | null} run */
  setRun(run) {
    this.run = run;
    element("#play").classList.toggle("playing", run !== null);
    element("#play").setAttribute("aria-label", run ? "Pause" : "Play");
  }

  async toggle() {
    if (this.run) return this.seek(this.plies);
    const run = Symbol();
    this.setRun(run);
    if (this.plies === this.replay.plies.length) await this.go(0);
    while (this.run === run && this.plies < this.replay.plies.length) {
      await this.go(this.plies + 1, true);
      await new Promise((resume) => setTimeout(resume, PACE.move / Number(element("#speed").value)));
    }
    if (this.run === run) this.seek(this.plies);
  }
}

/** @param {Element[]} sources the elements that hold the replays */
function startPlayer(sources) {
  const replayAt = (/** @type {number} */ at) => /** @type {Replay | ShownReplay} */ (JSON.parse(sources[at].textContent ?? ""));
  /** @type {Viewer} */
  let viewer;
  const followAddress = () => {
    const address = new URLSearchParams(location.hash.slice(1));
    const game = Number(address.get("game")) - 1 in sources ? Number(address.get("game")) : 1;
    clearTimeout(Viewer.rewrite);
    if (viewer) {
      viewer.setRun(null);
      void viewer.screen.show(0);
    }
    viewer = new Viewer(replayAt(game - 1), sources.length > 1 ? `game=${game}&` : "");
    element("#games").value = String(game);
    void viewer.go(Number(address.get("ply")));
  };
  if (sources.length > 1) {
    sources.forEach((_, at) => {
      const { names, ending, plies } = replayAt(at);
      const label = `${at + 1}. ${names.join(" vs ")}: ${ending.headline}, ${plies.length} plies`;
      element("#games").append(new Option(label, String(at + 1)));
    });
    element("#games").hidden = false;
  }
  /** @type {[button: string, key: string, act: () => void][]} */
  const actions = [
    ["#to-start", "Home", () => viewer.seek(0)],
    ["#back", "ArrowLeft", () => viewer.seek(viewer.plies - 1)],
    ["#play", " ", () => void viewer.toggle()],
    ["#forward", "ArrowRight", () => viewer.seek(viewer.plies + 1, true)],
    ["#to-end", "End", () => viewer.seek(Infinity)],
  ];
  for (const [button, , act] of actions) element(button).addEventListener("click", act);
  addEventListener("keydown", (event) => {
    const action = actions.find(([, key]) => key === event.key);
    const isTaken = event.key === " " && event.target instanceof Element && event.target.matches("button, select");
    if (!action || isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action[2]();
  });
  const point = (/** @type {PointerEvent} */ event) => {
    const { left, width } = element("#chart").getBoundingClientRect();
    if (event.buttons === 1) viewer.seek(((event.clientX - left) / width) * viewer.replay.plies.length);
  };
  element("#chart").addEventListener("pointerdown", point);
  element("#chart").addEventListener("pointermove", point);
  element("#slider").addEventListener("input", () => viewer.seek(Number(element("#slider").value)));
  element("#games").addEventListener("change", () => (location.hash = `game=${element("#games").value}`));
  addEventListener("hashchange", followAddress);
  followAddress();
  element("#player").hidden = false;
}

if (document.querySelector("#player")) startPlayer([...document.querySelectorAll("script.replay")]);

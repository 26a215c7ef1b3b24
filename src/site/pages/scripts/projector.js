/* global BoardView, ask, build, countWaves, drawShow, element, fetchPage, pause, replayIn, sideClass */

// Shows the final to a room. Nothing on the screen tells how a game ends, or how long it is, before it has ended.
// With the organiser's token it also shows the next round that is hidden, and then reveals it.

class Projector {
  constructor() {
    this.isOrganiser = sessionStorage.getItem("token")?.startsWith("organiser-") ?? false;
    /** The ids of the games of each round that may be shown. @type {string[][]} */
    this.rounds = [];
    this.revealed = 0;
    /** Stands for the show that is going on. */
    this.show = Symbol();
    this.isPaused = false;
    this.isSkipping = false;
    element("#which").addEventListener("change", () => void this.present(Number(element("#which").value)));
    addEventListener("keydown", (event) => {
      const isFreeSpace = event.key === " " && event.target === document.body;
      if (!isFreeSpace && !["PageDown", "ArrowRight"].includes(event.key)) return;
      event.preventDefault();
      if (!element("#go-on").hidden) element("#go-on").click();
    });
    // Or else Space would press the button that the mouse has last clicked.
    for (const button of element("#remote").querySelectorAll("button")) {
      button.addEventListener("mousedown", (event) => event.preventDefault());
    }
    void this.begin();
  }

  async begin() {
    await this.load();
    await this.present(this.isOrganiser ? Math.min(this.revealed + 1, this.rounds.length) : Math.min(1, this.rounds.length));
  }

  async load() {
    /** @type {{rounds?: {games: {id: string}[]}[]}} */
    const { rounds = [] } = await ask("final");
    const all = this.isOrganiser ? (await ask("organiser/final")).rounds : undefined;
    this.revealed = rounds.length;
    this.rounds = all?.slice(0, this.revealed + 1) ?? rounds.map(({ games }) => games.map(({ id }) => id));
    element("#which").replaceChildren(...this.rounds.map((_, at) => new Option(String(at + 1))));
  }

  /**
   * Waits for a press. With `other`, there is a second button, and it gives whether that one was pressed.
   * @param {string} label
   * @param {string} [other]
   * @returns {Promise<boolean>}
   */
  offer(label, other) {
    return new Promise((pressed) => this.setButtons(label, () => pressed(false), other, () => pressed(true)));
  }

  /**
   * @param {string} label
   * @param {() => void} act
   * @param {string} [otherLabel]
   * @param {() => void} [otherAct]
   */
  setButtons(label, act, otherLabel, otherAct) {
    Object.assign(element("#go-on"), { textContent: label, hidden: !label, onclick: act });
    Object.assign(element("#skip"), { textContent: otherLabel, hidden: !otherLabel, onclick: otherAct });
  }

  /** The bracket or the table as it stood after so many rounds. @param {number} rounds */
  async standing(rounds) {
    const result = (await fetchPage(`final/${rounds}.html`)).querySelector("#result");
    element("#scene").replaceChildren(...(result ? [result] : []));
    [element("#scene").hidden, element("#arena").hidden, element("#caption").textContent] = [false, true, ""];
  }

  /** Goes through the rounds from this one on. @param {number} first */
  async present(first) {
    const show = (this.show = Symbol());
    await this.standing(Math.max(first - 1, 0));
    for (let round = first; round > 0 && round <= this.rounds.length && show === this.show; round++) {
      element("#which").value = String(round);
      await this.offer(`Show round ${round}`);
      element("#billing").textContent = `The final, round ${round}`;
      await this.playRound(this.rounds[round - 1], show);
      if (show !== this.show || !(await this.reveal(round))) return;
      await this.standing(round);
    }
    if (show !== this.show) return;
    this.setButtons("", () => {});
    if (first === 0) element("#caption").textContent = "There is no round to show yet.";
  }

  /** Gives whether the round is public now. @param {number} round */
  async reveal(round) {
    await this.offer(round > this.revealed ? `Reveal round ${round} to everybody` : "Show the standings");
    if (round > this.revealed) await ask("organiser", "POST", { reveal: round });
    await this.load();
    element("#which").value = String(round);
    if (round > this.revealed) element("#caption").textContent = "The round could not be revealed. Reload this page.";
    return round <= this.revealed;
  }

  /**
   * @param {string[]} ids
   * @param {symbol} show
   */
  async playRound(ids, show) {
    let [meeting, wins] = ["", new Map()];
    for (const [at, id] of ids.entries()) {
      const replay = this.isOrganiser ? await ask(`organiser/final/${id}`) : replayIn(await fetchPage(`game/${id}.html`));
      if (show !== this.show) return;
      if (!replay?.names) continue;
      const bots = JSON.stringify(replay.names.toSorted());
      if (bots !== meeting) [meeting, wins] = [bots, new Map()];
      await this.playGame(replay, wins, show);
      if (show !== this.show || at === ids.length - 1) return;
      if (await this.offer("Next game", "Skip the rest of the round")) return;
    }
  }

  /**
   * @param {Replay | ShownReplay} replay
   * @param {Map<string, number>} wins of the games that these bots have played before this one
   * @param {symbol} show
   */
  async playGame(replay, wins, show) {
    const [svg, picture] = [element("#pitch .board"), element("#pitch .shown")];
    const board = "rows" in replay ? new BoardView(svg, replay) : null;
    [element("#scene").hidden, element("#arena").hidden, picture.hidden] = [true, false, board !== null];
    svg.toggleAttribute("hidden", board === null);
    const draw = (/** @type {number} */ plies) =>
      "rows" in replay ? board?.show(plies) : drawShow(picture, replay.plies[plies - 1]?.show ?? replay.start);
    const pace = () => Number(element("#pace").value);
    const togglePause = () => {
      this.isPaused = !this.isPaused;
      element("#go-on").textContent = this.isPaused ? "Resume" : "Pause";
    };
    [this.isPaused, this.isSkipping] = [false, false];
    this.setButtons("Pause", togglePause, "Skip to the end", () => (this.isSkipping = true));
    this.introduce(replay, wins);
    element("#caption").textContent = "";
    draw(0);
    for (let plies = 1; plies <= replay.plies.length && !this.isSkipping; plies++) {
      do await pause(pace());
      while (this.isPaused && !this.isSkipping && show === this.show);
      if (show !== this.show) return;
      for (let wave = 1; board && wave <= countWaves(board.replay, plies) && !this.isSkipping; wave++) {
        await board.playWave(plies, wave, pace() / 2);
        if (show !== this.show) return;
      }
      draw(plies);
    }
    if (show !== this.show) return;
    draw(replay.plies.length);
    const winner = replay.ending.winner ? replay.names[replay.ending.winner > 0 ? 0 : 1] : null;
    if (winner !== null) wins.set(winner, (wins.get(winner) ?? 0) + 1);
    this.introduce(replay, wins);
    element("#caption").replaceChildren(build("b", {}, `${replay.ending.headline}.`), ` ${replay.ending.explanation}`);
  }

  /**
   * @param {Replay | ShownReplay} replay
   * @param {Map<string, number>} wins
   */
  introduce(replay, wins) {
    const contestant = (/** @type {string} */ name, /** @type {number} */ seat) => {
      const piece = "rows" in replay ? [build("i", { className: "piece" })] : [];
      const won = replay.names.length === 2 ? [build("small", { className: "quiet" }, `games won: ${wins.get(name) ?? 0}`)] : [];
      return build("p", { className: sideClass(seat === 0 ? 1 : -1) }, ...piece, name, ...won);
    };
    element("#contestants").replaceChildren(...replay.names.map(contestant));
  }
}

if (element("#projector")) new Projector();

/* global ROOT, ask, build, download, element, localTime, renderEach, signIn, statusLine, tell */

// The organiser's page.

/**
 * @typedef {{name: string, display_name: string | null, status: string | null, why: string, version: number | null,
 *   uploads: number, disqualified: boolean, rank: number | null}} EntrantRow
 * @typedef {{drawn: boolean, rounds: number | null, revealed: number}} FinalProgress
 * @typedef {{final: FinalProgress | null, close: string | null, paused: boolean, warnings: [string, string][], entrants: EntrantRow[],
 *   queue: {to_judge: number, practice: number, playing: number, to_play: number},
 *   machine: {cores: number, jobs: number, load: number | null, free_memory: number, free_disk: number | null}}} Overview
 */

/** @param {number | null} bytes */
function gibibytes(bytes) {
  return bytes === null ? "unknown" : `${(bytes / 2 ** 30).toFixed(1)} GiB`;
}

/** @param {EntrantRow} row */
function statusOf({ disqualified, status }) {
  return disqualified ? "disqualified" : (status ?? "missing");
}

/** Asks with a second click, since a dialog would stop the page. @param {HTMLElement} button @param {() => void} act */
function confirmFirst(button, act) {
  const label = button.textContent;
  const reset = () => (button.textContent = label);
  button.onblur = reset;
  button.onclick = () => {
    if (button.textContent === label) return void (button.textContent = `${label}? Click again`);
    reset();
    act();
  };
}

class Desk {
  /** @param {HTMLElement} form */
  constructor(form) {
    this.look = signIn(form, "organiser", (/** @type {Overview | null} */ overview) => this.show(overview));
    const deadline = element("#deadline");
    deadline.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.command(deadline, { close: new Date(element("input", deadline).value).toISOString() }, "the deadline is set");
    });
    confirmFirst(element("#close-now"), () => this.command(deadline, { close: "now" }, "entries are closed"));
    for (const button of element("#exports").querySelectorAll("button")) {
      button.onclick = async () => tell(element("#exports [role=status]"), (await download(`organiser/export/${button.value}`)).error);
    }
    this.nextRound = 0;
    confirmFirst(element("#reveal"), () => this.command(element("#finals"), { reveal: this.nextRound }, `round ${this.nextRound} is public`));
    element("#entrants input").addEventListener("input", this.look);
  }

  /**
   * @param {Element} section where the outcome is told
   * @param {object} command
   * @param {string} done
   */
  async command(section, command, done) {
    const { error } = await ask("organiser", "POST", command);
    tell(element("[role=status]", section), error ?? done, error ? "lost" : "won");
    await this.look();
  }

  /** @param {Overview | null} overview */
  show(overview) {
    element("#desk").hidden = !overview;
    if (!overview) return;
    tell(element("#holder"), "");
    const { queue, machine, paused, close, warnings, entrants } = overview;
    const figures = [
      ["entries to check", queue.to_judge],
      ["games running now", `${queue.playing} (at most ${machine.jobs})`],
      ["games to play", queue.to_play],
      ["practice games", queue.practice],
      ["load", `${machine.load ?? "unknown"} on ${machine.cores} cores`],
      ["free memory", gibibytes(machine.free_memory)],
      ["free disk", gibibytes(machine.free_disk)],
    ];
    renderEach(element("#health"), figures, ([name, figure]) =>
      build("div", { className: "card" }, build("dt", {}, String(name)), build("dd", {}, String(figure))));
    element("#warnings").hidden = warnings.length === 0;
    renderEach(element("#warnings pre"), warnings, ([time, text]) => build("span", {}, `${localTime(time)}: ${text}\n`));

    element("#pause").textContent = paused ? "Resume the games" : "Pause the games";
    element("#pause").onclick = () => this.command(element("#deadline"), { pause: !paused }, paused ? "the games continue" : "no new game will start");
    if (close) {
      const local = new Date(Date.parse(close) - new Date(close).getTimezoneOffset() * 60_000);
      element("#deadline input").setAttribute("value", local.toISOString().slice(0, 16));
    }
    this.showFinal(overview.final);
    const search = element("#entrants input").value.trim().toLowerCase();
    const found = entrants.filter((row) => `${row.name} ${row.display_name ?? ""} ${statusOf(row)}`.toLowerCase().includes(search));
    // Ranks change with every game, and are written into the rows afterwards.
    renderEach(element("#entrants tbody"), found.map((row) => ({ ...row, rank: null })), (row) => this.entrantRow(row));
    element("#entrants tbody").querySelectorAll(".place").forEach((cell, at) => (cell.textContent = String(found[at].rank ?? "")));
  }

  /** @param {FinalProgress | null} progress */
  showFinal(progress) {
    const { drawn, rounds, revealed } = progress ?? { drawn: false, rounds: null, revealed: 0 };
    let state = `It has been played. Rounds revealed: ${revealed} of ${rounds}.`;
    if (!progress) state = "There is none. To have one, fill in [final] in competition.toml, and start the site again.";
    else if (!drawn) state = "It starts after the deadline, when all ranked games are over. It needs at least two entrants.";
    else if (rounds === null) state = "It is being played.";
    if (drawn) state += " If you disqualify a finalist, a new final is played.";
    element("#final-state").textContent = state;
    element("#finals .row").hidden = rounds === null;
    element("#reveal").hidden = revealed === rounds;
    this.nextRound = revealed + 1;
  }

  /** @param {EntrantRow} row */
  entrantRow(row) {
    const { name, display_name, disqualified, version, why } = row;
    const button = (/** @type {string} */ label, /** @type {string} */ command, /** @type {string} */ done) => {
      const built = build("button", {}, label);
      confirmFirst(built, () => this.command(element("#entrants"), { [command]: name }, done));
      return built;
    };
    const actions = [];
    if (disqualified) actions.push(button("Restore", "restore", `you have restored ${name}`));
    else if (row.status) actions.push(button("Disqualify", "disqualify", `you have disqualified ${name}`));
    if (display_name) actions.push(button("Reset name", "reset-name", `you have reset the name of ${name}`));
    const link = build("a", { href: `${ROOT}upload.html?${new URLSearchParams({ name })}` }, name);
    return build(
      "tr",
      {},
      build("td", { className: "winner" }, link, build("div", { className: "quiet" }, display_name ?? "")),
      build("td", {}, statusLine(statusOf(row))),
      build("td", { className: "figure place extra" }),
      build("td", { className: "figure extra" }, String(version ?? "")),
      build("td", { className: "quiet extra" }, why),
      build("td", {}, build("div", { className: "row" }, ...actions)),
    );
  }
}

if (element("#organiser")) new Desk(element("#organiser"));

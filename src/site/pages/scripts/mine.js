/* global ROOT, ask, build, download, element, fillOpponents, localTime, renderEach, signIn, startUpload, tell */
/* exported statusLine */

// What only the holder of a token sees: its versions, their forfeits, and its practice games.

/**
 * @typedef {{time: string, status: string, why: string, lost_game: string | null, detail: string}} Verdict
 * @typedef {Verdict & {version: number, file: string, plays: boolean, digest: string | null}} Version
 * @typedef {{wins: number, draws: number, losses: number, forfeits: number}} Results
 * @typedef {{game: string, against: string, reason: string}} Forfeit
 * @typedef {{id: string, time: string, version: number, against: string, status: string, outcome: string,
 *   detail: string}} Practice
 * @typedef {{name: string, display_name: string | null, page: string | null, disqualified: boolean, closed: boolean,
 *   entry: Verdict | null, versions: (Version & Results)[], practice: Practice[]}} Mine
 */

const SHOWN_VERSIONS = 8;

/**
 * @param {string} status
 * @param {...(Node | string)} content
 */
function statusLine(status, ...content) {
  return build("p", { className: `status ${status}` }, build("span", {}, status), " ", ...content);
}

/** A compiler's first error is the one that matters, and a crash is explained at the end. @param {string} detail */
function outputBox(detail) {
  const box = build("pre", { tabIndex: 0 }, detail);
  if (detail.includes("The end of its stderr")) requestAnimationFrame(() => (box.scrollTop = box.scrollHeight));
  return box;
}

/** Why something failed, as far as that is known. @param {Verdict} verdict */
function explanation({ why, lost_game, detail }) {
  const watch = lost_game ? [" ", build("a", { href: `${ROOT}game/${lost_game}.html` }, "Watch that game.")] : [];
  return [build("p", {}, why, ...watch), outputBox(detail)];
}

/**
 * @param {string} label
 * @param {() => Promise<{error?: string}>} act
 */
function actionButton(label, act) {
  const said = build("span", { role: "status" });
  const onclick = async () => tell(said, (await act()).error);
  return [build("button", { type: "button", onclick }, label), said];
}

class MyBot {
  /** @param {HTMLElement} form */
  constructor(form) {
    /** The entrant whose page this is. The organiser can name any. */
    this.about = form.dataset.name ?? new URLSearchParams(location.search).get("name");
    this.query = this.about === null ? "" : `?${new URLSearchParams({ name: this.about })}`;
    this.showsAll = false;
    /** The version that was just uploaded. @type {number | null} */
    this.followed = null;
    this.look = signIn(form, `me${this.query}`, (/** @type {Mine | null} */ mine) => this.show(mine));
    element("#more-versions button").onclick = () => {
      this.showsAll = true;
      void this.look();
    };
    if (element("#upload")) startUpload(element("#upload"), (version) => this.follow(version));
    this.sendOnSubmit("#rename", "me/display-name", "PUT", "saved", (fields) => ({ display_name: fields.get("display_name") }));
    this.sendOnSubmit("#practise", "me/practice", "POST", "", (fields) => ({
      version: Number(fields.get("version")),
      against: fields.get("against") ?? "",
      seat: Number(fields.get("seat")),
      first_position: !fields.has("opening"),
    }));
    void fillOpponents(element("#practise .opponents"));
  }

  /** @param {number | null} version */
  follow(version) {
    this.followed = version;
    void this.look();
  }

  /**
   * @param {string} selector
   * @param {string} path
   * @param {string} method
   * @param {string} done what to say if all went well
   * @param {(fields: FormData) => object} json
   */
  sendOnSubmit(selector, path, method, done, json) {
    const form = /** @type {HTMLFormElement | null} */ (document.querySelector(selector));
    form?.addEventListener("submit", async (event) => {
      event.preventDefault();
      const { error } = await ask(path, method, json(new FormData(form)));
      tell(element("[role=status]", form), error ?? done, error ? "lost" : "won");
      await this.look();
    });
  }

  /** @param {Mine | null} mine */
  show(mine) {
    const isOther = mine !== null && this.about !== null && mine.name !== this.about;
    element("#mine").hidden = !mine || isOther;
    if (!mine) return;
    const who = isOther ? `this token belongs to ${mine.name}` : `this page shows the bot of ${mine.name}`;
    const fate = mine.disqualified ? ", which the organiser has disqualified" : "";
    tell(element("#holder"), who + fate, isOther || fate ? "lost" : "quiet");
    if (isOther) return;
    this.showVersions(mine);
    element("#own-games")?.setAttribute("href", ROOT + mine.page);
    element("#own-games")?.toggleAttribute("hidden", !mine.page);
    if (this.followed !== null) this.showFate(mine.versions.find(({ version }) => version === this.followed));
    if (element("#practise")) this.showPractice(mine);
    element("#rename input")?.setAttribute("placeholder", mine.name);
    element("#rename input")?.setAttribute("value", mine.display_name ?? "");
  }

  /** Under the button, where the eyes are. @param {Version} [one] */
  showFate(one) {
    if (!one) return;
    const { version, status, time, why, lost_game, detail } = one;
    const words = { qualified: "has qualified.", failed: "has failed." }[status] ?? "is being judged.";
    renderEach(element("#answer"), [[version, status]], () => {
      const fate = build("div", { className: "fate" }, statusLine(status, `Version ${version} ${words}`));
      fate.append(...explanation({ time, status, why, lost_game, detail }));
      if (status === "failed") requestAnimationFrame(() => fate.scrollIntoView({ block: "nearest" }));
      return fate;
    });
  }

  /** @param {Mine} mine */
  showVersions({ versions, entry, closed }) {
    const shown = versions.filter((one, at) => this.showsAll || at < SHOWN_VERSIONS || one.plays);
    // Results change with every game, and are written into the cards afterwards.
    const cards = shown.map((one) => ({ ...one, wins: 0, draws: 0, losses: 0, forfeits: Math.sign(one.forfeits), closed }));
    // One from the organiser is a version only once it has qualified.
    const isUnlisted = entry && entry.status !== "qualified" && !versions.some((one) => one.detail === entry.detail && one.why === entry.why);
    const render = (/** @type {Verdict | (typeof cards)[0]} */ one) => ("version" in one ? this.versionCard(one) : this.entryCard(one));
    renderEach(element("#versions"), [...(isUnlisted ? [entry] : []), ...cards], render);
    for (const { version, wins, draws, losses, forfeits } of shown) {
      const results = wins + draws + losses ? `Ranked games: ${wins} won, ${draws} drawn, ${losses} lost.` : "";
      element(`#version-${version} .results`).textContent = results;
      element(`#version-${version} .forfeits summary`)?.replaceChildren(forfeits === 1 ? "1 forfeit" : `${forfeits} forfeits`);
    }
    element("#no-version").hidden = element("#versions").childElementCount > 0;
    element("#more-versions").hidden = shown.length === versions.length;
  }

  /** @param {Verdict} entry */
  entryCard(entry) {
    const save = actionButton("Download", () => download(`me/entry/source${this.query}`));
    const head = statusLine(entry.status, `Entered on ${localTime(entry.time)}`);
    return build("div", { className: "card fate" }, head, ...explanation(entry), build("p", { className: "row" }, ...save));
  }

  /** @param {Version & Results & {closed: boolean}} one */
  versionCard(one) {
    const route = `me/versions/${one.version}`;
    const title = [build("b", {}, `Version ${one.version}`), ` ${one.file} `, build("small", { className: "quiet" }, localTime(one.time))];
    const actions = actionButton("Download", () => download(`${route}/source${this.query}`));
    if (one.digest && !one.plays && !one.closed && ["qualified", "failed"].includes(one.status)) {
      actions.push(...actionButton("Let this version play", () => ask(`${route}/play`, "POST").finally(this.look)));
    }
    const card = build("div", { id: `version-${one.version}`, className: `card fate${one.plays ? " plays" : ""}` });
    card.append(statusLine(one.plays ? "playing" : one.status, ...title), ...explanation(one), build("p", { className: "results" }));
    if (one.forfeits) card.append(this.forfeitList(`${route}/forfeits${this.query}`));
    card.append(build("p", { className: "row" }, ...actions));
    return card;
  }

  /** Each is fetched when it is opened. @param {string} route */
  forfeitList(route) {
    const list = build("div", {});
    const item = (/** @type {Forfeit} */ { game, against, reason }) => {
      const one = build("details", {}, build("summary", {}, `${reason}, against ${against}`));
      const load = async () => {
        const { detail, error } = await ask(`me/games/${game}${this.query}`);
        one.append(outputBox(detail ?? error ?? ""), build("a", { href: `${ROOT}game/${game}.html` }, "Watch that game."));
      };
      one.addEventListener("toggle", load, { once: true });
      return one;
    };
    const ontoggle = async () => renderEach(list, (await ask(route)).forfeits ?? [], item);
    return build("details", { className: "forfeits", ontoggle }, build("summary", {}), list);
  }

  /** @param {Mine} mine */
  showPractice({ versions, practice }) {
    const select = element("#practise [name=version]");
    const newest = select.firstElementChild;
    element("#practise").hidden = versions.length === 0;
    renderEach(select, versions.map(({ version, file }) => [String(version), `${version}: ${file}`]), ([value, text]) => new Option(text, value));
    if (select.firstElementChild !== newest) select.value = String(versions[0]?.version);
    renderEach(element("#practice"), practice, ({ id, version, against, status, outcome, detail }) => {
      const watch = status === "played" ? [" ", build("a", { href: `${ROOT}practice/${id}.html` }, "Watch it.")] : [];
      const line = statusLine(status === "playing" ? "running" : status, `Version ${version} against ${against}. ${outcome}`, ...watch);
      return build("div", { className: "fate" }, line, outputBox(detail));
    });
  }
}

if (element("#private")) new MyBot(element("#private"));

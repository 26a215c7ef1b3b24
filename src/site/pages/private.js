/* global ROOT, element, localTime */

// Uploads, and what only the holder of a token sees. The token is forgotten when the tab is closed.

/**
 * @typedef {{time: string, status: string, why: string, lost_game: string | null, detail: string}} Submission
 * @typedef {{game: string, against: string, reason: string, detail: string}} Forfeit
 * @typedef {{name: string, entry: Submission | null, uploads: Submission[], forfeits: Forfeit[]}} Mine
 */

/**
 * @param {string} tag
 * @param {Record<string, string>} properties
 * @param {...(Node | string)} content
 */
function build(tag, properties, ...content) {
  const built = Object.assign(document.createElement(tag), properties);
  built.append(...content);
  return built;
}

/**
 * Asks with the token, and gives the answer, or an `error` that says why there is none.
 * @param {string} path
 * @param {RequestInit} [request]
 */
async function ask(path, request = {}) {
  const token = element("#token").value.trim();
  if (!/^[!-~]+$/.test(token)) return { error: "that is no token" };
  const headers = { Authorization: `Bearer ${token}`, "Referee-Page": "1" };
  const answer = fetch(`${ROOT}api/${path}`, { ...request, headers }).then((answer) => answer.json());
  return answer.catch(() => ({ error: "the site does not answer; try again" }));
}

/**
 * @param {string} text
 * @param {string} [style]
 */
function tell(text, style = "lost") {
  Object.assign(element("#answer"), { textContent: text && `${text[0].toUpperCase()}${text.slice(1)}.`, className: style });
}

/**
 * @param {string} status
 * @param {string} title
 * @param {string} why
 * @param {string | null} game
 * @param {string} detail
 */
function fate(status, title, why, game, detail) {
  const watch = game ? [" ", build("a", { href: `${ROOT}game/${game}.html` }, "Watch that game.")] : [];
  const head = build("p", { className: `status ${status}` }, build("span", {}, status), ` ${title}`);
  return build("div", { className: "card fate" }, head, build("p", {}, why, ...watch), build("pre", {}, detail));
}

/** @param {Mine} mine */
function showMine({ name, entry, uploads, forfeits }) {
  const submitted = (/** @type {string} */ what, /** @type {Submission} */ one) =>
    fate(one.status, `${what} of ${localTime(one.time)}`, one.why, one.lost_game, one.detail);
  const list = (/** @type {string} */ title, /** @type {Element[]} */ cards) =>
    cards.length ? [build("h2", {}, title), ...cards] : [];
  element("#mine").replaceChildren(
    ...list(name, [entry ? submitted("The entry", entry) : build("p", { className: "quiet" }, "None yet.")]),
    ...list("Latest uploads", uploads.slice(0, 5).map((upload) => submitted("The upload", upload))),
    ...list("Latest forfeits", forfeits.map((one) => fate("failed", `${one.reason}, against ${one.against}`, "", one.game, one.detail))),
  );
}

function startPrivate() {
  const [form, token] = [element("#private"), element("#token")];
  const file = /** @type {HTMLInputElement | null} */ (document.querySelector("#file"));
  let shown = "";
  const look = async () => {
    const asked = token.value;
    const mine = asked ? await ask("me") : { error: "" };
    const isOther = mine.name && form.dataset.name && mine.name !== form.dataset.name;
    if (asked !== token.value || JSON.stringify(mine) === shown) return;
    shown = JSON.stringify(mine);
    if (mine.name && !isOther) showMine(mine);
    else element("#mine").replaceChildren();
    if (mine.error !== undefined || isOther) tell(mine.error ?? `this token belongs to ${mine.name}`, "lost");
    else if (element("#answer").className !== "won") tell("");
  };
  token.value = sessionStorage.getItem("token") ?? "";
  token.addEventListener("input", () => sessionStorage.setItem("token", token.value));
  token.addEventListener("change", look);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await look();
    const source = file?.files?.[0];
    if (!source) return;
    if (source.size > Number(file.dataset.max)) return tell("that file is too large");
    const { error } = await ask(`upload/${encodeURIComponent(source.name)}`, { method: "PUT", body: source });
    if (error) return tell(error);
    tell("the upload is taken", "won");
    file.value = "";
    await look();
  });
  if (file) element("#curl").textContent = `curl -H "Authorization: Bearer $TOKEN" -T bot.py ${ROOT}api/upload/`;
  void look();
  setInterval(() => document.hidden || look(), 2000);
}

if (element("#private")) startPrivate();

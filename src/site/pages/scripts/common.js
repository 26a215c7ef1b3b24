/* global element, pause */
/* exported NO_ANSWER, ROOT, apiHeaders, ask, build, download, fetchPage, fillOpponents, localTime, poll, renderEach, signIn, tell */

// What the site's scripts share. Text from users and bots only ever becomes the text of an element.

/** The address of the site's top. */
const ROOT = new URL(document.documentElement.dataset.root || ".", location.href).href;
const NO_ANSWER = "the site does not answer; try again";

/**
 * @param {string} time by RFC 3339
 * @param {boolean} [hasZone]
 */
function localTime(time, hasZone) {
  const date = new Date(time);
  const style = /** @type {const} */ ({ year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  return isNaN(date.getTime()) ? time : date.toLocaleString(undefined, { ...style, timeZoneName: hasZone ? "long" : undefined });
}

/**
 * @param {string} tag
 * @param {Record<string, unknown>} properties
 * @param {...(Node | string)} content
 */
function build(tag, properties, ...content) {
  const built = Object.assign(document.createElement(tag), properties);
  built.append(...content);
  return built;
}

/** The token is forgotten when the tab is closed. With `Referee-Page`, a refusal is no error to the browser. */
function apiHeaders() {
  const token = (sessionStorage.getItem("token") ?? "").replace(/[^!-~]/g, "");
  return { Authorization: `Bearer ${token}`, "Referee-Page": "1" };
}

/**
 * Gives the answer of a route under `api/`, or an `error` that says why there is none.
 * @param {string} path
 * @param {string} [method]
 * @param {unknown} [json]
 */
async function ask(path, method, json) {
  const answer = fetch(`${ROOT}api/${path}`, { method, headers: apiHeaders(), body: JSON.stringify(json) });
  return answer.then((answer) => answer.json()).catch(() => ({ error: NO_ANSWER }));
}

/** Gives an empty page if there is no answer. @param {string} address from the site's top, unless it is a whole one */
async function fetchPage(address) {
  const answer = fetch(new URL(address, ROOT), { headers: { "Referee-Page": "1" } });
  return new DOMParser().parseFromString(await answer.then((answer) => answer.text()).catch(() => ""), "text/html");
}

/**
 * Saves a file that needs the token. Gives an `error` if it cannot.
 * @param {string} path
 * @returns {Promise<{error?: string}>}
 */
async function download(path) {
  try {
    const answer = await fetch(`${ROOT}api/${path}`, { headers: apiHeaders() });
    const name = answer.headers.get("Content-Disposition")?.split("''")[1];
    if (!name) return await answer.json();
    const href = URL.createObjectURL(await answer.blob());
    build("a", { href, download: decodeURIComponent(name) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return {};
  } catch {
    return { error: NO_ANSWER };
  }
}

/**
 * Writes a sentence where the outcome of an action is told. It stays until the next action.
 * @param {Element} place
 * @param {string | undefined} words in lower case, and without a full stop
 * @param {string} [style]
 */
function tell(place, words, style = "lost") {
  place.replaceChildren(...(words ? [build("span", { className: style }, `${words[0].toUpperCase()}${words.slice(1)}.`)] : []));
}

/**
 * Calls `look` again and again while the page is in view, never twice at once.
 * @param {() => Promise<unknown>} look
 * @param {number} [interval] in milliseconds
 */
async function poll(look, interval = 2000) {
  for (;;) {
    await pause(interval);
    if (!document.hidden) await look();
  }
}

/** What each element was drawn from. @type {WeakMap<Element, string>} */
const DRAWN_FROM = new WeakMap();

/**
 * Makes these the parent's children. An element whose item has not changed stays as it is, with its focus, its
 * selection and its scroll position.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {(item: T) => Element} render
 */
function renderEach(parent, items, render) {
  const old = new Map([...parent.children].map((child) => [DRAWN_FROM.get(child), child]));
  const children = items.map((item) => {
    const source = JSON.stringify(item);
    const child = old.get(source) ?? render(item);
    old.delete(source);
    DRAWN_FROM.set(child, source);
    return child;
  });
  const kept = new Set(children);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  children.forEach((child, at) => parent.children[at] === child || parent.insertBefore(child, parent.children[at] ?? null));
}

/**
 * Keeps the token that is typed into a form, and asks a route with it again and again.
 * @template T
 * @param {HTMLElement} form
 * @param {string} path
 * @param {(answer: T | null) => void} show gets null while the token is not right
 * @returns {() => Promise<void>} asks at once
 */
function signIn(form, path, show) {
  const token = element("#token", form);
  let latest = 0;
  const look = async () => {
    const turn = ++latest;
    const answer = token.value ? await ask(path) : { error: "" };
    if (turn !== latest || answer.error === NO_ANSWER) return;
    if (answer.error !== undefined) tell(element("#holder"), answer.error);
    show(answer.error === undefined ? answer : null);
  };
  token.value = sessionStorage.getItem("token") ?? "";
  token.addEventListener("input", () => sessionStorage.setItem("token", token.value));
  token.addEventListener("change", look);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void look();
  });
  void look();
  void poll(look);
  return look;
}

/** Keeps a list of opponents up to date. @param {Element | null} select */
async function fillOpponents(select) {
  if (!select) return;
  const [builtIn, entered] = ["Built-in bots", "Entrants"].map((label) => select.appendChild(build("optgroup", { label })));
  const fill = async () => {
    /** @type {{built_in?: string[], entrants?: {name: string, display_name: string | null}[]}} */
    const { built_in, entrants } = await ask("opponents");
    if (!built_in || !entrants) return;
    renderEach(builtIn, built_in, (name) => new Option(name, name));
    renderEach(entered, entrants, ({ name, display_name }) => new Option(display_name ?? name, name));
  };
  await fill();
  void poll(fill, 10_000);
}

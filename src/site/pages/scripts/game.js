/* global ask, build, element */

// What the site adds to a replay: how to embed it, and for the holder of a token its own bot's stderr.

/**
 * Shows what a bot printed, and scrolls along with the replay.
 * @param {HTMLElement} card
 * @param {{stderr: {plies: number, text: string}[], cut: boolean}} output
 */
function showStderr(card, { stderr, cut }) {
  const box = element("pre", card);
  element("p", card).textContent = stderr.length === 0 ? "It printed nothing." : cut ? "It printed more, and only the end is kept." : "";
  const link = (/** @type {number} */ plies) => build("a", { href: `#ply=${plies}` }, plies ? `after ${plies} ${plies === 1 ? "ply" : "plies"}` : "at the start");
  const parts = stderr.map(({ plies, text }) => build("span", {}, link(plies), `\n${text}\n`));
  box.replaceChildren(...parts);
  const follow = () => {
    const current = stderr.findLastIndex(({ plies }) => plies <= Number(element("#slider").value));
    parts.forEach((part, at) => part.classList.toggle("current", at === current));
    box.scrollTop = parts[current]?.offsetTop ?? 0;
  };
  new MutationObserver(follow).observe(element("#move"), { childList: true });
  follow();
}

/** @param {HTMLElement} card */
async function showOwn(card) {
  const route = card.dataset.route ?? "";
  const own = sessionStorage.getItem("token") ? await ask(route) : {};
  if (route.includes("practice")) {
    card.hidden = false;
    element("h2", card).textContent = "Your bot's stderr";
    if (own.stderr) showStderr(card, own);
    else element("p", card).textContent = "Only the bot's owner can see this. Sign in on the page “Your bot”, in this browser tab.";
  } else if (own.detail) {
    card.hidden = false;
    element("h2", card).textContent = "Why your bot forfeited";
    element("pre", card).textContent = own.detail;
    element("pre", card).scrollTop = element("pre", card).scrollHeight;
  }
}

if (element("#share")) {
  const address = new URL("?embed", location.href).href;
  element("#embed").textContent = `<iframe src="${address}" width="760" height="540" style="border: 0"></iframe>`;
  element("#player").append(element("#share"));
  document.body.classList.toggle("embedded", new URLSearchParams(location.search).has("embed"));
}
if (element("#own")) {
  element("#ending").after(element("#own"));
  void showOwn(element("#own"));
}

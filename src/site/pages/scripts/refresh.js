/* global element, fetchPage, localTime, poll, showLive */

// Keeps a served page up to date, and says when it cannot.

/** The HTML that the server sent for each part of the page. @type {WeakMap<Element, string>} */
const SENT = new WeakMap();

/** Does what only the browser can: it knows the reader's time zone. @param {Element} part */
function finish(part) {
  SENT.set(part, part.outerHTML);
  for (const time of part.querySelectorAll("time")) {
    time.dateTime = time.textContent ?? "";
    time.textContent = localTime(time.dateTime, time.matches(".zoned"));
  }
}

/** A part with the keyboard's focus or a selection would jump away under its reader. @param {Element} part */
function isInUse(part) {
  const selection = getSelection();
  const hasFocus = part.querySelector(":focus-visible, select:focus") !== null;
  return hasFocus || (selection !== null && !selection.isCollapsed && selection.containsNode(part, true));
}

/**
 * Replaces the parts that have changed and are not in use.
 * @param {Element} shown
 * @param {Element} fresh
 */
function renew(shown, fresh) {
  const old = [...shown.children];
  const parts = [...fresh.children].map((part) => {
    const same = old.find((one) => (part.id ? one.id === part.id : SENT.get(one) === part.outerHTML));
    if (same && (SENT.get(same) === part.outerHTML || isInUse(same))) return same;
    finish(part);
    return part;
  });
  const scrolled = [...shown.querySelectorAll(".scroll")].map((box) => [box.scrollLeft, box.scrollTop]);
  parts.forEach((part, at) => old.includes(part) || (at ? parts[at - 1].after(part) : shown.prepend(part)));
  for (const part of old) if (!parts.includes(part)) part.remove();
  shown.querySelectorAll(".scroll").forEach((box, at) => box.scrollTo(scrolled[at]?.[0] ?? 0, scrolled[at]?.[1] ?? 0));
}

/** @param {HTMLElement} shown */
function keepFresh(shown) {
  const wasOpen = document.body.dataset.entries === "open";
  const gone = location.pathname.includes("/entrant/") ? "This entrant has left the competition." : "This page no longer exists.";
  const look = async () => {
    const page = await fetchPage(location.href);
    const fresh = page.querySelector("#fresh");
    if (page.querySelector("#not-found")) return gone;
    if (!fresh) return "The server does not answer, so this page may be out of date. It keeps trying.";
    renew(shown, fresh);
    const tabs = element("#tabs", page);
    if (tabs.childElementCount !== element("#tabs").childElementCount) element("#tabs").replaceWith(tabs);
    if (element("#tables")) showLive(page);
    document.body.dataset.entries = page.body.dataset.entries;
    return wasOpen && page.body.dataset.entries === "closed" ? "The deadline has passed, and entries are closed." : "";
  };
  const lookAndSay = async () => {
    const notice = await look();
    if (element("#notice").textContent !== notice) element("#notice").textContent = notice;
  };
  void poll(lookAndSay, element("#tables") ? 700 : 2000);
}

if (element("#fresh")) [...element("#fresh").children].forEach(finish);
if (element("#fresh") && document.body.dataset.entries) keepFresh(element("#fresh"));

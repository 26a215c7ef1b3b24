/* global element */
/* exported listGames */

// The list from which a page of several games shows one, and its filter.

/** Every other reason for which a game ends is a forfeit. */
const FAIR_ENDS = ["won", "tie", "ply-limit", "resigned", ""];

/**
 * @param {Replay | ShownReplay} replay
 * @param {number} number
 */
function gameOption({ id, names, ending, plies }, number) {
  // With more than two seats, a game goes on after a forfeit.
  const hasForfeit = !FAIR_ENDS.includes(ending.reason) || ending.explanation.includes(" forfeits after ");
  const forfeit = hasForfeit ? `, forfeit${FAIR_ENDS.includes(ending.reason) ? "" : ` (${ending.reason})`}` : "";
  const length = plies.length === 1 ? "1 ply" : `${plies.length} plies`;
  const label = `${number}. ${names.join(" vs ")}: ${ending.headline}${forfeit}, ${length}`;
  return new Option(id ? `${label}, id ${id.slice(0, 10)}` : label, String(number));
}

/**
 * @param {number} count
 * @param {(at: number) => Replay | ShownReplay} replayAt
 */
function listGames(count, replayAt) {
  const [list, filter] = [element("#games"), element("#games-filter")];
  const all = Array.from({ length: count }, (_, at) => gameOption(replayAt(at), at + 1));
  const choose = () => (location.hash = `game=${list.value}`);
  list.append(...all);
  list.addEventListener("change", choose);
  filter.addEventListener("input", () => {
    const [chosen, wanted] = [list.value, filter.value.trim().toLowerCase()];
    const found = all.filter((option) => option.text.toLowerCase().includes(wanted));
    list.replaceChildren(...found);
    element("#games-found").textContent = wanted ? `${found.length} of ${count}` : "";
    list.value = found.some((option) => option.value === chosen) ? chosen : found[0]?.value;
    if (found.length > 0 && list.value !== chosen) choose();
  });
  element("#game-list").hidden = false;
}

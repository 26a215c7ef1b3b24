// Your bot. Change chooseMove, and then try it in one of two ways:
// - On a competition's site, upload the whole folder and play a practice game.
// - If the referee is installed, run this in the folder: referee test suite.toml
//
// console.log is safe anywhere. The site shows its text beside a practice game, and
// `referee play` shows it if you add --show-stderr.

import { play } from "./protocol.js";

/** Each game gets a new Strategy, so keep what you want to remember in its fields. */
class Strategy {
  /**
   * The game's rules say what its views and moves look like. protocol.js explains the rest of a Turn.
   * turn.timeLeftMs() is how much of the budget is left now, and turn.setInfo("depth", 3) notes a
   * number or a text about this move, for the log and the replay.
   * @param {import("./protocol.js").Turn} turn
   * @returns {unknown} your move, or null to resign
   */
  chooseMove(turn) {
    if (turn.legal === null) {
      console.log("This game lists no legal moves, so you must write a move in chooseMove in bot.js.");
      return null;
    }
    return turn.legal[Math.floor(turn.random() * turn.legal.length)];
  }
}

/**
 * @param {string} game
 * @param {Record<string, any>} options
 * @param {number} seats
 * @returns {string | null} null to play this game, or else a text that says why you will not
 */
// eslint-disable-next-line no-unused-vars
function decline(game, options, seats) {
  return null;
}

await play(() => new Strategy(), decline);

// Your bot. Change chooseMove, then try it in this folder: referee test suite.toml
// console.log is safe: its text goes to stderr, which `referee play --show-stderr` shows.

import { play } from "./protocol.js";

/** Each game gets a new Strategy, so keep what you want to remember in its fields. */
class Strategy {
  /**
   * The game's rules say what its views and moves look like. protocol.js explains the rest of a Turn.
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

await play(() => new Strategy());

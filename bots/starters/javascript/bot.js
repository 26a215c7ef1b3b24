// Your bot. Change chooseMove, then try it in this folder: referee play . @grandpa
// console.log is safe: its text goes to stderr, which `referee play --show-stderr` shows.

import { play } from "./protocol.js";

/** Each game gets a new Strategy, so keep what you want to remember in its fields. */
class Strategy {
  /**
   * @param {import("./protocol.js").Turn} turn
   * @returns {number[]} one of turn.legal
   */
  chooseMove(turn) {
    return turn.legal[Math.floor(turn.random() * turn.legal.length)];
  }
}

await play(() => new Strategy());

// Talks to the referee. You should not need to change this file.

import { Console } from "node:console";
import { createInterface } from "node:readline";

/**
 * What a bot knows when it is to move.
 * @typedef {object} Turn
 * @property {string} game "chain-reaction", "domineering", ...
 * @property {number[][]} board board[row][col]: 0 is empty, and otherwise the sign is the owner
 * @property {number} player you: 1 or -1
 * @property {number[][]} legal the moves that you may make, such as [row, col]
 * @property {number} budgetMs the CPU time that this move may take; Infinity without a clock
 * @property {() => number} random gives a number in [0, 1); the same seed gives the same ones
 */

// Any other text on stdout would forfeit the game, so console.log is sent to stderr.
Object.assign(globalThis, { console: new Console(process.stderr) });

/**
 * SplitMix64: the numbers that the referee would send, without asking for them.
 * @param {number} seed
 */
function randomStream(seed) {
  let state = BigInt(seed);
  return () => {
    state = BigInt.asUintN(64, state + 0x9e3779b97f4a7c15n);
    let z = BigInt.asUintN(64, (state ^ (state >> 30n)) * 0xbf58476d1ce4e5b9n);
    z = BigInt.asUintN(64, (z ^ (z >> 27n)) * 0x94d049bb133111ebn);
    return Number((z ^ (z >> 31n)) >> 11n) / 2 ** 53;
  };
}

/** @param {object} message */
function send(message) {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

/**
 * @param {string} game
 * @param {Omit<Turn, "game" | "budgetMs" | "random"> & {budget_ms?: number, seed: number}} message
 * @returns {Turn}
 */
function readTurn(game, { board, player, legal, budget_ms, seed }) {
  return { game, board, player, legal, budgetMs: budget_ms ?? Infinity, random: randomStream(seed) };
}

/** Reads a made-up turn, so that node compiles this code before the first move's clock runs. */
function warmUp() {
  readTurn("", JSON.parse('{"board":[[0]],"player":1,"legal":[[0,0]],"seed":1}')).random();
}

/**
 * Plays games until the referee closes stdin.
 * @param {() => {chooseMove(turn: Turn): number[] | Promise<number[]>}} newStrategy
 */
export async function play(newStrategy) {
  warmUp();
  let game = "";
  let strategy;
  for await (const line of createInterface({ input: process.stdin })) {
    const message = line.trim() ? JSON.parse(line) : {};
    if (message.type === "start") {
      game = message.game;
      strategy = newStrategy();
      send({ type: "ready", reuse: true });
    } else if (message.type === "turn" && strategy) {
      send({ type: "move", move: await strategy.chooseMove(readTurn(game, message)) });
    }
  }
}

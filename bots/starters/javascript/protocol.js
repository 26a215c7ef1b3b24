// Talks to the referee. You should not need to change this file.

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
 * @property {() => number} timeLeftMs the budget, less the bot's CPU time since its previous answer
 * @property {(name: string, value: number | string) => void} setInfo notes something about this move,
 *   for the log and the replay
 */

// Any other text on stdout would forfeit the game, so it is sent to stderr.
const writeToReferee = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

/** The CPU time from which the next move is charged. */
let answeredAtMs = 0;

/** The CPU time of all threads. */
function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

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
  answeredAtMs = cpuMs();
  writeToReferee(`${JSON.stringify(message)}\n`);
}

/**
 * @param {string} game
 * @param {Pick<Turn, "board" | "player" | "legal"> & {budget_ms?: number, seed: number}} message
 * @param {Record<string, unknown>} info is filled by setInfo
 * @returns {Turn}
 */
function readTurn(game, { board, player, legal, budget_ms, seed }, info) {
  const budgetMs = budget_ms ?? Infinity;
  return {
    game,
    board,
    player,
    legal,
    budgetMs,
    random: randomStream(seed),
    timeLeftMs: () => budgetMs - (cpuMs() - answeredAtMs),
    setInfo(name, value) {
      info[name] = typeof value === "bigint" ? Number(value) : value;
    },
  };
}

/**
 * @param {unknown} move
 * @param {object} info
 */
function answer(move, info) {
  if (move === undefined || move === null) {
    throw new Error("chooseMove returned no move. Is a `return` missing?");
  }
  return Object.keys(info).length > 0 ? { type: "move", move, info } : { type: "move", move };
}

/** Answers a made-up turn, so that node compiles this code before the first move's clock runs. */
function warmUp() {
  const turn = readTurn("", JSON.parse('{"board":[[0]],"player":1,"legal":[[0,0]],"seed":1}'), {});
  turn.setInfo("left", turn.timeLeftMs());
  answer(turn.legal[0], { number: turn.random() });
}

/**
 * Plays games until the referee closes stdin.
 * @param {() => {chooseMove(turn: Turn): number[] | Promise<number[]>}} newStrategy
 * @param {(game: string, rows: number, cols: number) => string | null} [decline]
 */
export async function play(newStrategy, decline) {
  warmUp();
  let game = "";
  let strategy;
  for await (const line of createInterface({ input: process.stdin })) {
    const message = line.trim() ? JSON.parse(line) : {};
    if (message.type === "start") {
      game = message.game;
      const reason = decline?.(game, message.rows ?? 0, message.cols ?? 0);
      if (reason) {
        send({ type: "unsupported", detail: String(reason) });
        continue;
      }
      strategy = newStrategy();
      send({ type: "ready", reuse: true });
    } else if (message.type === "turn" && strategy) {
      /** @type {Record<string, unknown>} */
      const info = {};
      send(answer(await strategy.chooseMove(readTurn(game, message, info)), info));
    }
  }
}

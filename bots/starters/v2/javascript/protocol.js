// Talks to the referee. You should not need to change this file.

import { parse, stringify } from "./json.js";

/**
 * What a bot knows when it is to move. A whole number beyond 2^53 arrives as a BigInt.
 * @typedef {object} Turn
 * @property {string} game the name of the game
 * @property {Record<string, any>} options the options that the user set, without the game's defaults
 * @property {number} seats the number of seats
 * @property {number} seat yours, counted from 0
 * @property {any} view what the game lets you see
 * @property {any[] | null} legal the moves that you may make; null if the game does not list them
 * @property {any} position the whole state; null in a game with chance or secrets
 * @property {number} budgetMs the CPU time that this move may take; Infinity without a clock
 * @property {() => number} random gives a number in [0, 1); the same seed gives the same ones
 * @property {() => number} timeLeftMs the budget, less the bot's CPU time since its previous answer
 * @property {(name: string, value: number | string) => void} setInfo notes something about this move,
 *   for the log and the replay
 */

const WRONG_PROTOCOL =
  "this bot speaks only protocol 2, and board games use protocol 1; " +
  "name its own game with --game";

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

/** The lines of stdin. node:readline may also end one at a Unicode line separator inside a string. */
async function* lines() {
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const parts = chunk.split("\n");
    parts[0] = unfinished + parts[0];
    unfinished = parts.pop();
    yield* parts;
  }
  yield unfinished;
}

/** @param {object} message */
function send(message) {
  answeredAtMs = cpuMs();
  writeToReferee(`${stringify(message)}\n`);
}

/**
 * @param {Pick<Turn, "game" | "options" | "seats">} start
 * @param {Pick<Turn, "seat" | "view" | "legal" | "position"> & {budget_ms?: number, seed: number}} message
 * @param {Record<string, unknown>} info is filled by setInfo
 * @returns {Turn}
 */
function readTurn({ game, options, seats }, { seat, view, legal = null, position = null, budget_ms, seed }, info) {
  const budgetMs = budget_ms ?? Infinity;
  return {
    game,
    options,
    seats,
    seat,
    view,
    legal,
    position,
    budgetMs,
    random: randomStream(seed),
    timeLeftMs: () => budgetMs - (cpuMs() - answeredAtMs),
    setInfo(name, value) {
      info[name] = value;
    },
  };
}

/**
 * @param {unknown} move
 * @param {object} info
 */
function answer(move, info) {
  if (move === undefined) {
    throw new Error("chooseMove returned no move. Is a `return` missing?");
  }
  if (move === null) {
    return { type: "resign" };
  }
  return Object.keys(info).length > 0 ? { type: "move", move, info } : { type: "move", move };
}

/** Answers a made-up turn, so that node compiles this code before the first move's clock runs. */
function warmUp() {
  const message = parse('{"seat":0,"view":12345678901234567890,"legal":[{"a":[0.5]}],"seed":1}');
  const turn = readTurn({ game: "", options: {}, seats: 1 }, message, {});
  turn.setInfo("left", turn.timeLeftMs());
  stringify(answer(turn.legal, { number: turn.random() }));
}

/**
 * Plays games until the referee closes stdin.
 * @param {() => {chooseMove(turn: Turn): unknown}} newStrategy
 * @param {(game: string, options: Record<string, any>, seats: number) => string | null} [decline]
 */
export async function play(newStrategy, decline) {
  warmUp();
  let start;
  let strategy;
  for await (const line of lines()) {
    const message = line.trim() ? parse(line) : {};
    if (message.type === "start" && message.protocol !== 2) {
      send({ type: "unsupported", detail: WRONG_PROTOCOL });
    } else if (message.type === "start") {
      start = message;
      const reason = decline?.(start.game, start.options, start.seats);
      if (reason) {
        send({ type: "unsupported", detail: String(reason) });
        continue;
      }
      strategy = newStrategy();
      send({ type: "ready", protocol: 2, reuse: true });
    } else if (message.type === "turn" && strategy) {
      /** @type {Record<string, unknown>} */
      const info = {};
      send(answer(await strategy.chooseMove(readTurn(start, message, info)), info));
    }
  }
}

// JSON that keeps every digit: a whole number beyond 2^53 is a BigInt. You should not need to change this file.

const LONG_DIGITS = /(?<![\d.])\d{16,}/g;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** A large number passes through JSON.parse as an object with this one key. */
const BIG = "\0BigInt";

/** @param {string} token */
function isBig(token) {
  return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
}

/**
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  if (!text.match(LONG_DIGITS)?.some(isBig)) {
    return JSON.parse(text);
  }
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    isBig(token) ? JSON.stringify({ [BIG]: token }) : token,
  );
  return JSON.parse(marked, (_key, value) => (value?.[BIG] ? BigInt(value[BIG]) : value));
}

/**
 * @param {unknown} value
 * @returns {string}
 */
export function stringify(value) {
  if (typeof value === "bigint") {
    return value.toString();
  }
  if (typeof value === "number" && Number.isInteger(value) && !Number.isSafeInteger(value)) {
    // Written in full, its rounded digits would be read as another whole number.
    return value.toExponential();
  }
  if (Array.isArray(value)) {
    return `[${value.map(stringify).join(",")}]`;
  }
  if (typeof value === "object" && value !== null) {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    return `{${fields.map(([key, field]) => `${JSON.stringify(key)}:${stringify(field)}`).join(",")}}`;
  }
  return JSON.stringify(value ?? null);
}

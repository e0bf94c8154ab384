// Numbers and places, in words.

const HASH_PRIME = 16_777_213;

/** @param {number} number */
export function withCommas(number) {
  return number.toLocaleString("en");
}

/**
 * Such as "1 row" or "2,000 rows".
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  const ending = number === 1 ? "" : "s";
  return `${withCommas(number)} ${noun}${ending}`;
}

/** @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.005) {
    return "<1%";
  }
  return `${Math.round(100 * share)}%`;
}

/**
 * @param {string} text
 * @param {number} limit
 */
export function shortened(text, limit) {
  const characters = Array.from(text.slice(0, 2 * limit + 2));
  if (characters.length <= limit) {
    return text;
  }
  return `${characters.slice(0, limit - 1).join("")}…`;
}

/**
 * A file's name, or its whole path if another file has that name too.
 * @param {string} path
 * @param {string[]} paths
 * @returns {string}
 */
export function fileName(path, paths = []) {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const isShared = paths.some((other) => other !== path && fileName(other) === name);
  return isShared ? path : name;
}

/**
 * A name for a saved file, after the file that was read.
 * @param {Listing} listing
 * @param {string} ending
 */
export function savedName({ paths }, ending) {
  const hasOneFile = paths.length === 1 && paths[0] !== "-";
  const stem = hasOneFile ? fileName(paths[0]).replace(/\.\w+$/, "") : "texts";
  return `${stem}-${ending}`;
}

/** @param {string} text */
export function shortHash(text) {
  let hash = 0;
  for (let position = 0; position < text.length; position++) {
    hash = (31 * hash + text.charCodeAt(position)) % HASH_PRIME;
  }
  return hash.toString(16).padStart(6, "0");
}

/** Compares texts as people sort them: "row 9" comes before "row 10". */
export const naturalOrder = new Intl.Collator(undefined, { numeric: true }).compare;

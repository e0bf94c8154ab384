// Numbers and places, in words.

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

/** @param {string} path */
export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Compares texts as people sort them: "row 9" comes before "row 10". */
export const naturalOrder = new Intl.Collator(undefined, { numeric: true }).compare;

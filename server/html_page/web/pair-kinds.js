// The words in which the pages of pairs differ.

/**
 * @typedef {object} PairKind
 * @property {string} noun
 * @property {string} measure What the cut-off applies to.
 * @property {string} help
 * @property {number} digits Of the cut-off.
 * @property {{ left: string, right: string }} titles
 * @property {{ left: string, right: string }} prefixes Of the columns that are saved.
 */

/** @type {Record<PairContent["kind"], PairKind>} */
export const PAIR_KINDS = {
  matches: {
    noun: "pair",
    measure: "Confidence",
    help: "Move it up until the first pairs below are right.",
    digits: 2,
    titles: { left: "Item", right: "Its closest" },
    prefixes: { left: "", right: "match_" },
  },
  duplicates: {
    noun: "pair",
    measure: "Score",
    help: "Move it up until the first pairs below are true duplicates.",
    digits: 3,
    titles: { left: "Earlier row", right: "Later row" },
    prefixes: { left: "a_", right: "b_" },
  },
  entities: {
    noun: "pair",
    measure: "Confidence",
    help: "Move it up until the first pairs below are the same thing.",
    digits: 2,
    titles: { left: "Earlier row", right: "Later row" },
    prefixes: { left: "a_", right: "b_" },
  },
  changes: {
    noun: "change",
    measure: "Change",
    help: "",
    digits: 3,
    titles: { left: "Old", right: "New" },
    prefixes: { left: "old_", right: "new_" },
  },
};

/** @param {PairContent} content */
export function isOfOneList({ kind }) {
  return kind === "duplicates" || kind === "entities";
}

export const SIDES = /** @type {const} */ (["left", "right"]);

// Saving the pairs that are kept.

import { saveCsv } from "./csv.js";
import { pathOf } from "./listing.js";
import { PAIR_KINDS, SIDES } from "./pair-kinds.js";

/** @import { Cell, CsvColumn } from "./csv.js" */

/**
 * @param {PairContent} content
 * @param {number[]} kept Positions in `content.pairs`.
 */
export function savePairs(content, kept) {
  const pairs = content.pairs;
  /** @type {CsvColumn[]} */
  const columns = [];
  if (content.kind === "changes") {
    columns.push({ name: "change", cell: (position) => pairs[position].change });
  }
  columns.push(...SIDES.flatMap((side) => itemColumns(content, side)));
  columns.push({ name: "score", cell: (position) => pairs[position].score });
  if (content.kind === "matches") {
    columns.push({ name: "confidence", cell: (position) => pairs[position].sureness });
  }
  columns.push({ name: "differs", cell: (position) => pairs[position].differs?.join("; ") });
  for (const side of SIDES) {
    for (const { name, cells } of content[side].columns) {
      columns.push(sideColumn(content, side, name, (row) => cells[row]));
    }
  }
  saveCsv(`${content.kind}.csv`, columns, kept);
}

/**
 * @param {PairContent} content
 * @param {"left" | "right"} side
 */
function itemColumns(content, side) {
  const listing = content[side];
  return [
    sideColumn(content, side, "index", (row) => listing.indices[row]),
    sideColumn(content, side, "path", (row) => pathOf(listing, row)),
    sideColumn(content, side, "place", (row) => listing.places[row]),
    sideColumn(content, side, "text", (row) => listing.texts[row]),
  ];
}

/**
 * A column on one side's items. It is empty where a pair has none.
 * @param {PairContent} content
 * @param {"left" | "right"} side
 * @param {string} name
 * @param {(row: number) => Cell} cellOfRow
 * @returns {CsvColumn}
 */
function sideColumn(content, side, name, cellOfRow) {
  return {
    name: PAIR_KINDS[content.kind].prefixes[side] + name,
    cell: (position) => {
      const row = content.pairs[position][side];
      return row === undefined ? undefined : cellOfRow(row);
    },
  };
}

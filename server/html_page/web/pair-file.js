// Saving what was decided: the person's table, the pairs that are kept, and those that were rejected.

import { download, saveCsv } from "./csv.js";
import { pathOf } from "./listing.js";
import { PAIR_KINDS, SIDES } from "./pair-kinds.js";
import { savedName, shortHash } from "./wording.js";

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
  if (PAIR_KINDS[content.kind].measure === "Confidence") {
    columns.push({ name: "confidence", cell: (position) => pairs[position].sureness });
  }
  columns.push({ name: "differs", cell: (position) => pairs[position].differs?.join("; ") });
  for (const side of SIDES) {
    for (const { name, cells } of content[side].columns) {
      columns.push(sideColumn(content, side, name, (row) => cells[row]));
    }
  }
  saveCsv(savedName(content.left, `${PAIR_KINDS[content.kind].noun}s.csv`), columns, kept);
}

/**
 * The indices of the items that go: the later one of each pair.
 * @param {PairContent} content
 * @param {number[]} kept
 */
export function repeatsOf({ pairs, right }, kept) {
  return new Set(kept.map((position) => right.indices[pairs[position].right ?? 0]));
}

/**
 * @param {PairContent} content
 * @param {UsersTable} table
 * @param {number[]} kept
 */
export function saveWithoutRepeats(content, table, kept) {
  const going = new Set([...repeatsOf(content, kept)].map((index) => table.row_of_index[index]));
  const staying = [...table.rows.keys()].filter((row) => !going.has(row));
  saveCsv(savedName(content.left, "without-repeats.csv"), columnsOf(table), staying);
}

/**
 * Every row, with its partner's columns or with none.
 * @param {PairContent} content
 * @param {UsersTable} table
 * @param {UsersTable} partners
 * @param {number[]} kept
 */
export function saveWithPartners(content, table, partners, kept) {
  const pairs = kept.map((position) => content.pairs[position]);
  const pairOfRow = new Map(pairs.map((pair) => [table.row_of_index[content.left.indices[pair.left ?? 0]], pair]));
  const columns = columnsOf(table);
  for (const { name, cell } of columnsOf(partners)) {
    const partnersCell = (/** @type {number} */ row) => {
      const partner = pairOfRow.get(row)?.right;
      return partner === undefined ? undefined : cell(partners.row_of_index[partner]);
    };
    columns.push({ name: `match_${name}`, cell: partnersCell });
  }
  columns.push({ name: "confidence", cell: (row) => pairOfRow.get(row)?.sureness });
  saveCsv(savedName(content.left, "with-partners.csv"), columns, [...table.rows.keys()]);
}

/**
 * In the form that `known` takes.
 * @param {PairContent} content
 * @param {string[]} ids
 */
export function saveRejections(content, ids) {
  const known = JSON.stringify(Object.fromEntries(ids.map((id) => [id, "different"])), null, 1);
  download(savedName(content.left, `known-${shortHash(known)}.json`), new Blob([known], { type: "application/json" }));
}

/**
 * @param {UsersTable} table
 * @returns {CsvColumn[]}
 */
function columnsOf({ names, rows }) {
  return names.map((name, column) => ({ name, cell: (row) => rows[row][column] }));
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

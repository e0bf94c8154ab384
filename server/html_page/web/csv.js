// Saving a table. Its cells are guarded as those of the product's other tables are (readers/tables/formulas.py).

import { element } from "./dom.js";

/** @typedef {string | number | undefined} Cell */
/** @typedef {{ name: string, cell: (row: number) => Cell }} CsvColumn */

const FORMULA = /^'*(?:[\s\x85]*[=+\-@＝＋－＠]|[\t\r])/;
const PLAIN_NUMBER = /^[+-]?[$€£¥]?\d+(?:[.,]\d+)*(?:[eE][+-]?\d+| ?[$€£¥%])?$/;
// Without it, Excel does not take the file for UTF-8.
const BYTE_ORDER_MARK = "\ufeff";
const DOWNLOAD_MILLISECONDS = 60_000;

/**
 * @param {string} name
 * @param {CsvColumn[]} columns
 * @param {number[]} rows
 */
export function saveCsv(name, columns, rows) {
  const lines = [csvLine(distinctNames(columns))];
  for (const row of rows) {
    lines.push(csvLine(columns.map((column) => column.cell(row))));
  }
  download(name, new Blob([BYTE_ORDER_MARK, lines.join("")], { type: "text/csv;charset=utf-8" }));
}

/**
 * @param {string} name
 * @param {Blob} file
 */
export function download(name, file) {
  const link = element("a", "");
  link.href = URL.createObjectURL(file);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MILLISECONDS);
}

/**
 * Where a name is taken, the later column becomes `column_NAME`.
 * @param {CsvColumn[]} columns
 */
function distinctNames(columns) {
  const taken = new Set();
  return columns.map((column) => {
    let name = column.name;
    while (taken.has(name.toLowerCase())) {
      name = `column_${name}`;
    }
    taken.add(name.toLowerCase());
    return name;
  });
}

/** @param {Cell[]} cells */
function csvLine(cells) {
  return `${cells.map(csvCell).join(",")}\r\n`;
}

/** @param {Cell} cell */
function csvCell(cell) {
  if (typeof cell !== "string") {
    return String(cell ?? "");
  }
  const isFormula = FORMULA.test(cell) && !PLAIN_NUMBER.test(cell);
  const text = isFormula ? `'${cell}` : cell;
  // Where the separator is ; or a tab, a spreadsheet would begin a cell there.
  if (/[",;\t\r\n]/.test(text)) {
    return `"${text.replaceAll('"', '""')}"`;
  }
  return text;
}

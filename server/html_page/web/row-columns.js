// The columns of the table of rows: on the page, and in the file that it saves.

import { element, usersText } from "./dom.js";
import { swatch } from "./levels.js";
import { pathOf, placeOf } from "./listing.js";
import { foldable } from "./long-text.js";
import { withCommas } from "./wording.js";

/** @import { Corrector } from "./corrector.js" */
/** @import { CsvColumn } from "./csv.js" */
/** @import { MapState } from "./map-state.js" */

/**
 * @typedef {object} TableColumn
 * @property {string} title
 * @property {string} className
 * @property {(row: number) => string | number} sortKey
 * @property {(row: number) => (Node | string)[]} content
 * @property {string} [help]
 */

/**
 * The first that has the class "order" is the one to sort by at the start.
 * @param {MapState} state
 * @param {Corrector | null} corrector
 */
export function tableColumns(state, corrector) {
  const { listing, lines } = state.content;
  /** @type {TableColumn[]} */
  const columns = [
    {
      title: "Text",
      className: "text",
      sortKey: (row) => listing.texts[row],
      content: (row) => [foldable([listing.texts[row]])],
    },
  ];
  columns.push(...(corrector ? labelColumns(state, corrector) : [groupColumn(state)]));
  if (lines) {
    columns.push({
      title: "Lines",
      className: "number",
      sortKey: (row) => lines[row],
      content: (row) => [withCommas(lines[row])],
    });
  }
  for (const { name, cell, value } of usersColumns(state.content)) {
    const sortKey = (/** @type {number} */ row) => value(row) ?? cell(row);
    columns.push({ title: name, className: "cell", sortKey, content: (row) => [foldable([cell(row)])] });
  }
  columns.push({
    title: "Place",
    className: "place order",
    sortKey: (row) => row,
    content: (row) => [usersText("", placeOf(listing, row))],
  });
  return columns;
}

/**
 * @param {MapState} state
 * @returns {CsvColumn[]}
 */
export function savedColumns(state) {
  const { listing, review, lines } = state.content;
  /** @type {CsvColumn[]} */
  const columns = [
    { name: "index", cell: (row) => listing.indices[row] },
    { name: "path", cell: (row) => pathOf(listing, row) },
    { name: "place", cell: (row) => listing.places[row] },
    { name: "text", cell: (row) => listing.texts[row] },
    ...(review ? savedLabelColumns(state, review) : savedGroupColumns(state)),
  ];
  if (lines) {
    columns.push({ name: "count", cell: (row) => lines[row] });
  }
  return [...columns, ...usersColumns(state.content)];
}

/**
 * The chosen columns, and that of `by`.
 * @param {MapContent} content
 * @returns {{ name: string, cell: (row: number) => string, value: (row: number) => number | null | undefined }[]}
 */
function usersColumns({ listing, breakdown }) {
  const columns = listing.columns.map(({ name, cells, order }) => {
    return { name, cell: (row = 0) => cells[row], value: (row = 0) => order?.[row] };
  });
  if (breakdown && !columns.some((column) => column.name === breakdown.name)) {
    const { name, values, order, value_of_row: valueOfRow } = breakdown;
    columns.push({ name, cell: (row = 0) => values[valueOfRow[row]], value: (row = 0) => order?.[valueOfRow[row]] });
  }
  return columns;
}

/**
 * @param {MapState} state
 * @returns {TableColumn}
 */
function groupColumn(state) {
  const groupOf = (/** @type {number} */ row) => state.sorting.categoriesOf(row)[0];
  return {
    title: "Group",
    className: "category",
    sortKey: groupOf,
    content: (row) => {
      const name = usersText("name", state.sorting.namesOf(row)[0]);
      return [element("span", "entry-head", swatch(state.colourOf(groupOf(row))), name)];
    },
  };
}

/**
 * @param {MapState} state
 * @param {Corrector} corrector
 * @returns {TableColumn[]}
 */
function labelColumns(state, corrector) {
  const review = corrector.review;
  const given = new Set(review.given);
  return [
    {
      title: review.has_tags ? "Tags" : "Label",
      className: "category",
      sortKey: (row) => state.sorting.namesOf(row).join(),
      content: (row) => [corrector.labelControls(row)],
    },
    {
      title: "Runner-up",
      className: "category",
      sortKey: (row) => state.content.categories[corrector.alternativeOf(row) ?? review.no_label].name,
      content: (row) => corrector.alternativeControls(row),
    },
    {
      title: "Margin",
      className: "number order",
      help: "How clear the choice was. The smaller, the more doubtful.",
      // What the caller labelled is in no doubt.
      sortKey: (row) => (given.has(row) ? Number.MAX_VALUE : review.margins[row]),
      content: (row) => [given.has(row) ? "given" : review.margins[row].toFixed(3)],
    },
    {
      title: "Score",
      className: "number",
      help: "How alike the text and its best label are. The lowest may suit no label.",
      sortKey: (row) => review.scores[row],
      content: (row) => [review.scores[row].toFixed(2)],
    },
  ];
}

/**
 * @param {MapState} state
 * @returns {CsvColumn[]}
 */
function savedGroupColumns({ content, sorting }) {
  const groupOf = (/** @type {number} */ row) => sorting.categoriesOf(row)[0];
  /** @type {CsvColumn[]} */
  const columns = [
    { name: "group", cell: groupOf },
    { name: "group_name", cell: (row) => content.categories[groupOf(row)].name },
    { name: "keywords", cell: (row) => content.categories[groupOf(row)].keywords.join(" ") },
  ];
  if (content.themes.length) {
    const themeOfGroup = new Map(content.themes.flatMap(({ groups }, theme) => groups.map((group) => [group, theme])));
    columns.push({ name: "theme", cell: (row) => themeOfGroup.get(groupOf(row)) });
    columns.push({ name: "theme_name", cell: (row) => content.themes[themeOfGroup.get(groupOf(row)) ?? 0].name });
  }
  return columns;
}

/**
 * @param {MapState} state
 * @param {Review} review
 * @returns {CsvColumn[]}
 */
function savedLabelColumns({ sorting }, review) {
  const hasLabel = (/** @type {number} */ row) => sorting.categoriesOf(row)[0] !== review.no_label;
  return [
    { name: "label", cell: (row) => (hasLabel(row) ? sorting.namesOf(row).join("; ") : "") },
    { name: "score", cell: (row) => review.scores[row] },
    { name: "margin", cell: (row) => review.margins[row] },
    { name: "reviewed", cell: (row) => sorting.reviewOf(row) },
  ];
}

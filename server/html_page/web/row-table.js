// The table of the rows that pass the filter, with its search, sorting and saving.

import { valueName } from "./chart.js";
import { saveCsv } from "./csv.js";
import { button, byId, byIdAs, element, onClick, refill, usersText } from "./dom.js";
import { unfoldFocused } from "./long-text.js";
import { keyHints, LIST_KEYS, PagedList } from "./paged-list.js";
import { savedColumns, tableColumns } from "./row-columns.js";
import { counted, naturalOrder, savedName, withCommas } from "./wording.js";

/** @import { Corrector } from "./corrector.js" */
/** @import { Filter, MapState } from "./map-state.js" */
/** @import { TableColumn } from "./row-columns.js" */

export class RowTable {
  /**
   * @param {MapState} state
   * @param {Corrector | null} corrector
   */
  constructor(state, corrector) {
    this.state = state;
    this.corrector = corrector;
    this.columns = tableColumns(state, corrector);
    this.sortedBy = this.columns.find((column) => column.className.includes("order")) ?? this.columns[0];
    this.isDescending = false;
    this.order = sortedRows(state.passes.length, this.sortedBy, false);
    this.list = new PagedList(
      byId("rows"),
      byId("row-pager"),
      (row) => this.lineOf(row),
      () => this.emptyLine(),
    );
  }

  start() {
    const { state, list } = this;
    const search = byIdAs("row-search", HTMLInputElement);
    search.addEventListener("input", () => state.setFilter({ query: search.value }));
    onClick("save-rows", () => this.save());
    byId("row-keys").append(...keyHints(LIST_KEYS));
    list.onKey = (key, row) => (key === " " ? unfoldFocused() : Boolean(this.corrector?.takeKey(key, row)));
    this.corrector?.start(list);
    this.drawHeads();
    state.listen((change) => (change === "filter" ? this.showPassingRows() : list.redraw()));
  }

  save() {
    const { listing, kind } = this.state.content;
    saveCsv(savedName(listing, `${kind}.csv`), savedColumns(this.state), this.list.entries);
  }

  showPassingRows() {
    const { passes, content, filter } = this.state;
    // As they were drawn, so that those reviewed so far are a random sample too.
    const drawn = filter.onlySample ? content.review?.to_check.map(([row]) => row) : undefined;
    const rows = (drawn ?? this.order).filter((row) => passes[row]);
    this.list.show(rows);
    const all = counted(passes.length, "row");
    const amount = rows.length === passes.length ? all : `${withCommas(rows.length)} of ${all}`;
    byId("row-count").textContent = passes.length < content.total ? `${amount} in the sample` : amount;
    byIdAs("save-rows", HTMLButtonElement).disabled = rows.length === 0;
    byId("filters").replaceChildren(...this.filterChips());
  }

  filterChips() {
    const { region, value, area } = this.state.filter;
    const breakdown = this.state.content.breakdown;
    const chips = [];
    if (region) {
      chips.push(this.chip(region.name, { region: null }));
    }
    if (breakdown && value !== null) {
      chips.push(this.chip(valueName(breakdown, value), { value: null }));
    }
    if (area) {
      chips.push(this.chip("Area of the map", { area: null }));
    }
    return chips;
  }

  /**
   * @param {string} name
   * @param {Partial<Filter>} removal
   */
  chip(name, removal) {
    const chip = button("chip", () => this.state.setFilter(removal), usersText("name", name), "×");
    chip.ariaLabel = `Remove the filter ${name}`;
    return chip;
  }

  drawHeads() {
    const heads = this.columns.map((column, position) => {
      const sorter = button("plain", () => this.sortBy(column), usersText("", column.title));
      sorter.dataset.key = `column-${position}`;
      sorter.title = column.help ?? "";
      const head = element("th", column.className, sorter);
      head.scope = "col";
      if (column === this.sortedBy) {
        head.ariaSort = this.isDescending ? "descending" : "ascending";
      }
      return head;
    });
    refill(byId("row-heads"), heads);
  }

  /** @param {TableColumn} column */
  sortBy(column) {
    this.isDescending = column === this.sortedBy && !this.isDescending;
    this.sortedBy = column;
    this.order = sortedRows(this.order.length, column, this.isDescending);
    this.drawHeads();
    this.showPassingRows();
  }

  /** @param {number} row */
  lineOf(row) {
    const cells = this.columns.map((column) => {
      const cell = element("td", column.className, ...column.content(row));
      cell.dataset.title = column.title;
      return cell;
    });
    return element("tr", this.state.sorting.reviewOf(row), ...cells);
  }

  emptyLine() {
    const cell = element("td", "empty", "No row passes these filters.");
    cell.colSpan = this.columns.length;
    return element("tr", "", cell);
  }
}

/**
 * All rows in a column's order. Dates and numbers come first, by their value.
 * @param {number} count
 * @param {TableColumn} column
 * @param {boolean} isDescending
 */
function sortedRows(count, column, isDescending) {
  const rows = Array.from({ length: count }, (_, row) => row);
  const keys = rows.map((row) => column.sortKey(row));
  const direction = isDescending ? -1 : 1;
  return rows.sort((first, second) => direction * compareKeys(keys[first], keys[second]));
}

/**
 * @param {string | number} first
 * @param {string | number} second
 */
function compareKeys(first, second) {
  if (typeof first === "number" && typeof second === "number") {
    return first - second;
  }
  if (typeof first === "string" && typeof second === "string") {
    return naturalOrder(first, second);
  }
  return typeof first === "number" ? -1 : 1;
}

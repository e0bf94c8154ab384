// What a page of groups or labels shows now. Every part of it reads this, and redraws when it changes.

import { categoryLevel, themeLevel } from "./levels.js";
import { SearchTexts, searchWords } from "./listing.js";
import { Sorting } from "./sorting.js";

/** @import { Level, Region } from "./levels.js" */

/**
 * @typedef {object} Filter
 * @property {Region | null} region
 * @property {number | null} value Of the `by` column.
 * @property {Set<number> | null} area The rows in an area of the map.
 * @property {string} query
 * @property {boolean} onlyCorrected
 * @property {boolean} onlySample
 */

/** @typedef {"filter" | "level" | "labels"} Change */

export class MapState {
  /** @param {MapContent} content */
  constructor(content) {
    this.content = content;
    this.sorting = new Sorting(content);
    this.categories = categoryLevel(content);
    this.themes = content.themes.length ? themeLevel(content) : null;
    /** The level that gives the colours. */
    this.level = this.themes ?? this.categories;
    /** @type {Filter} */
    this.filter = { region: null, value: null, area: null, query: "", onlyCorrected: false, onlySample: false };
    /** 1 for each row that passes the filter. It stays as it is during corrections, so that no row jumps away. */
    this.passes = new Uint8Array(content.x.length).fill(1);
    this.searchTexts = new SearchTexts(content.listing, content.breakdown);
    /** @type {((change: Change) => void)[]} */
    this.listeners = [];
  }

  /** @param {(change: Change) => void} listener */
  listen(listener) {
    this.listeners.push(listener);
  }

  /** @param {Change} change */
  announce(change) {
    for (const listener of this.listeners) {
      listener(change);
    }
  }

  /** @param {number} category */
  colourOf(category) {
    return this.level.regionOfCategory[category].colour;
  }

  /** @param {Level} level */
  setLevel(level) {
    this.level = level;
    this.announce("level");
  }

  /** @param {Region} region */
  toggleRegion(region) {
    this.setFilter({ region: this.filter.region === region ? null : region });
  }

  /** @param {Partial<Filter>} changes */
  setFilter(changes) {
    Object.assign(this.filter, changes);
    const tests = this.tests();
    for (let row = 0; row < this.passes.length; row++) {
      this.passes[row] = Number(tests.every((test) => test(row)));
    }
    this.announce("filter");
  }

  /** The size of each category within the chosen bar and area. Null if neither is chosen. */
  selection() {
    const { value, area } = this.filter;
    const breakdown = this.content.breakdown;
    if (area) {
      const rows = [...area].filter((row) => value === null || breakdown?.value_of_row[row] === value);
      return this.sorting.sizesAmong(rows);
    }
    if (value === null || breakdown === null) {
      return null;
    }
    const counts = this.sorting.countsByValue(breakdown)[value];
    return { total: breakdown.totals[value], sizes: this.content.categories.map((_, one) => counts.get(one) ?? 0) };
  }

  tests() {
    const { region, value, area, query, onlyCorrected, onlySample } = this.filter;
    /** @type {((row: number) => boolean)[]} */
    const tests = [];
    if (region) {
      const wanted = new Set(region.categories);
      tests.push((row) => this.sorting.categoriesOf(row).some((category) => wanted.has(category)));
    }
    if (value !== null) {
      tests.push((row) => this.content.breakdown?.value_of_row[row] === value);
    }
    if (area) {
      tests.push((row) => area.has(row));
    }
    if (onlyCorrected) {
      tests.push((row) => this.sorting.corrected.has(row));
    }
    if (onlySample) {
      const drawn = new Set(this.content.review?.to_check.map(([row]) => row));
      tests.push((row) => drawn.has(row));
    }
    for (const word of searchWords(query)) {
      tests.push((row) => this.searchTexts.of(row).includes(word));
    }
    return tests;
  }
}

// Reading and searching the rows of a listing.

/**
 * @param {Listing} listing
 * @param {number} row
 */
export function pathOf(listing, row) {
  return listing.paths[listing.path_numbers[row]] ?? "";
}

/**
 * A row's place. Its file is named where there are several.
 * @param {Listing} listing
 * @param {number} row
 */
export function placeOf(listing, row, hasSeveralFiles = listing.paths.length > 1) {
  if (hasSeveralFiles) {
    return `${pathOf(listing, row)}, ${listing.places[row]}`;
  }
  return listing.places[row];
}

/**
 * Text without what a person does not type in a search: letter case and accents.
 * @param {string} text
 */
export function folded(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\u064b-\u0652]/g, "");
}

/** @param {string} query */
export function searchWords(query) {
  return folded(query).split(/\s+/).filter(Boolean);
}

/** What a search looks through in each row: its text, its cells, and its file if that is shown. */
export class SearchTexts {
  /**
   * @param {Listing} listing
   * @param {Breakdown | null} breakdown
   */
  constructor(listing, breakdown = null) {
    this.listing = listing;
    this.breakdown = breakdown;
    /** @type {string[]} */
    this.texts = new Array(listing.texts.length);
  }

  /** @param {number} row */
  of(row) {
    if (this.texts[row] === undefined) {
      const cells = this.listing.columns.map((column) => column.cells[row]);
      const path = this.listing.paths.length > 1 ? pathOf(this.listing, row) : "";
      const value = this.breakdown?.values[this.breakdown.value_of_row[row]] ?? "";
      const parts = [this.listing.texts[row], path, value, ...cells];
      this.texts[row] = folded(parts.join("\n"));
    }
    return this.texts[row];
  }
}

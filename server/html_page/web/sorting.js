// Which rows are in which categories, with a person's corrections, and the counts that follow.

export class Sorting {
  /** @param {MapContent} content */
  constructor(content) {
    this.content = content;
    /** @type {Map<number, number[]>} The categories that a person has given to rows. */
    this.corrected = new Map();
    this.sizes = content.categories.map((category) => category.size);
    /** @type {Map<string, number[]> | null} */
    this.rowsOfText = null;
  }

  /** @param {number} row */
  categoriesOf(row) {
    return this.corrected.get(row) ?? this.content.categories_of_row[row];
  }

  /** @param {number} row */
  namesOf(row) {
    return this.categoriesOf(row).map((category) => this.content.categories[category].name);
  }

  /**
   * What a person has done with a row's labels, if anything.
   * @param {number} row
   */
  reviewOf(row) {
    if (!this.corrected.has(row)) {
      return "";
    }
    const isSame = String(this.categoriesOf(row)) === String(this.content.categories_of_row[row]);
    return isSame ? "confirmed" : "corrected";
  }

  /**
   * The rows that have this row's text. They are corrected together, since classify gives a text one label.
   * @param {number} row
   */
  copiesOf(row) {
    const texts = this.content.listing.texts;
    if (this.rowsOfText === null) {
      this.rowsOfText = new Map();
      for (const [other, text] of texts.entries()) {
        const key = asCompared(text);
        const rows = this.rowsOfText.get(key) ?? [];
        rows.push(other);
        this.rowsOfText.set(key, rows);
      }
    }
    return this.rowsOfText.get(asCompared(texts[row])) ?? [row];
  }

  /** @param {Map<number, number[]>} verdicts The labels of each text that was corrected, by its first row. */
  correct(verdicts) {
    this.corrected.clear();
    for (const [first, labels] of verdicts) {
      for (const row of this.copiesOf(first)) {
        this.corrected.set(row, labels);
      }
    }
    this.sizes = this.content.categories.map((category) => category.size);
    for (const [row, category, change] of this.moves()) {
      this.sizes[category] += change * (this.content.lines?.[row] ?? 1);
    }
  }

  /**
   * For each value of `by`, how many of all items each category has.
   * @param {Breakdown} breakdown
   */
  countsByValue(breakdown) {
    /** @type {Map<number, number>[]} */
    const counts = breakdown.values.map(() => new Map());
    for (const [value, category, count] of breakdown.counts) {
      counts[value].set(category, count);
    }
    for (const [row, category, change] of this.moves()) {
      const ofValue = counts[breakdown.value_of_row[row]];
      ofValue.set(category, (ofValue.get(category) ?? 0) + change);
    }
    return counts;
  }

  /**
   * How many of these rows each category has. A template counts for its lines.
   * @param {number[]} rows
   */
  sizesAmong(rows) {
    const sizes = this.content.categories.map(() => 0);
    let total = 0;
    for (const row of rows) {
      const weight = this.content.lines?.[row] ?? 1;
      total += weight;
      for (const category of this.categoriesOf(row)) {
        sizes[category] += weight;
      }
    }
    return { total, sizes };
  }

  /** Each corrected row with a category that it left (-1) or joined (+1). */
  *moves() {
    for (const [row, labels] of this.corrected) {
      for (const category of this.content.categories_of_row[row]) {
        yield [row, category, -1];
      }
      for (const category of labels) {
        yield [row, category, 1];
      }
    }
  }
}

/**
 * What classify compares of two texts.
 * @param {string} text
 */
export function asCompared(text) {
  return text.trim().replace(/\s+/g, " ");
}

// Correcting labels in the table, by click and by key.

import { startSaving } from "./corrections-file.js";
import { Decisions } from "./decisions.js";
import { button, byId, byIdAs, element, onClick, setPressed, usersText } from "./dom.js";
import { swatch } from "./levels.js";
import { keyHints, onUndoKey } from "./paged-list.js";
import { Picker } from "./picker.js";
import { withCommas } from "./wording.js";

/** @import { MapState } from "./map-state.js" */
/** @import { Memory } from "./memory.js" */
/** @import { PagedList } from "./paged-list.js" */

/** @type {[key: string, meaning: string][]} */
const CORRECTING_KEYS = [
  ["Y", "it is right"],
  ["R", "runner-up"],
  ["Enter", "choose"],
  ["U", "undo"],
];

export class Corrector {
  /**
   * @param {MapState} state
   * @param {Review} review
   * @param {Memory} memory
   */
  constructor(state, review, memory) {
    this.state = state;
    this.review = review;
    /** @type {Decisions<number>} */
    this.decisions = new Decisions(memory, () => {
      state.sorting.correct(this.decisions.verdicts);
      state.announce("labels");
    });
    state.sorting.correct(this.decisions.verdicts);
    this.picker = new Picker(state, review, (row, label) => this.give(row, label));
    /** @type {PagedList | null} */
    this.list = null;
  }

  /** @param {PagedList} list */
  start(list) {
    const state = this.state;
    this.list = list;
    byId("review-tools").hidden = false;
    byId("row-keys").append(...keyHints(CORRECTING_KEYS), ...keyHints(this.picker.keyMeanings()));
    onClick("only-corrected", () => state.setFilter({ onlyCorrected: !state.filter.onlyCorrected }));
    onClick("only-sample", () => state.setFilter({ onlySample: !state.filter.onlySample }));
    onClick("undo-correction", () => this.undo());
    onUndoKey(() => this.undo());
    this.picker.start((row) => list.goToEntry(row));
    startSaving(state.content, this.review, this.decisions);
    state.listen(() => this.drawTools());
  }

  drawTools() {
    const { sorting, filter } = this.state;
    const toggle = byIdAs("only-corrected", HTMLButtonElement);
    toggle.textContent = `${withCommas(sorting.corrected.size)} reviewed`;
    toggle.disabled = sorting.corrected.size === 0 && !filter.onlyCorrected;
    setPressed(toggle, filter.onlyCorrected);
    const drawn = this.review.to_check;
    const checked = drawn.filter(([row]) => sorting.corrected.has(row)).length;
    const sample = byId("only-sample");
    sample.hidden = drawn.length === 0;
    sample.textContent = filter.onlySample ? `Sample: ${checked} of ${drawn.length} checked` : "Check a sample";
    setPressed(sample, filter.onlySample);
    byId("sample-help").hidden = !filter.onlySample;
    byIdAs("undo-correction", HTMLButtonElement).disabled = this.decisions.steps.length === 0;
    byIdAs("save-corrections", HTMLButtonElement).disabled = sorting.corrected.size === 0;
  }

  /**
   * Returns whether the key is one of ours.
   * @param {string} key
   * @param {number} row
   */
  takeKey(key, row) {
    if (key === "enter") {
      this.picker.open(row);
      return true;
    }
    const label = key === "r" ? this.alternativeOf(row) : this.picker.labelOfKey(key);
    if (label !== null) {
      this.give(row, label);
    } else if (key === "y") {
      this.settle(row, this.state.sorting.categoriesOf(row));
    } else {
      return false;
    }
    // A row may need several tags, so only Y leaves it.
    if (key === "y" || !this.review.has_tags) {
      this.leave(row);
    }
    return true;
  }

  /**
   * Make this the row's label. A tag is added, or else taken away.
   * @param {number} row
   * @param {number} label
   */
  give(row, label) {
    const { has_tags: hasTags, no_label: noLabel } = this.review;
    if (!hasTags || label === noLabel) {
      this.settle(row, [label]);
      return;
    }
    const tags = new Set(this.state.sorting.categoriesOf(row));
    tags.delete(noLabel);
    if (!tags.delete(label)) {
      tags.add(label);
    }
    const inOrder = [...tags].sort((first, second) => first - second);
    this.settle(row, inOrder.length ? inOrder : [noLabel]);
  }

  /**
   * @param {number} row
   * @param {number[]} labels
   */
  settle(row, labels) {
    this.decisions.decide(this.state.sorting.copiesOf(row)[0], labels);
  }

  /** Go on where the person was before a reload. */
  resume() {
    this.list?.resumeAfter(this.decisions.steps.at(-1)?.[0]);
  }

  /** @param {number} row Its copies were decided with it, so they are passed over. */
  leave(row) {
    const list = this.list;
    if (list === null) {
      return;
    }
    const copies = new Set(this.state.sorting.copiesOf(row));
    const next = list.entries.findIndex((other, position) => position > list.current && !copies.has(other));
    list.goTo(next < 0 ? list.current : next);
  }

  undo() {
    const row = this.decisions.undo();
    if (row !== undefined) {
      this.list?.goToEntry(row);
    }
  }

  /**
   * The likeliest label that a row did not get. Once a person has given it there is none, so that no slip undoes that.
   * @param {number} row
   */
  alternativeOf(row) {
    const { bests, runners_up: runnersUp, no_label: noLabel } = this.review;
    const original = this.state.content.categories_of_row[row];
    const others = [bests[row], runnersUp[row] ?? noLabel].filter((label) => !original.includes(label));
    const label = others[0] ?? noLabel;
    return label === noLabel || this.state.sorting.categoriesOf(row).includes(label) ? null : label;
  }

  /** @param {number} row */
  labelControls(row) {
    const sorting = this.state.sorting;
    const labels = sorting.categoriesOf(row);
    const controls = element("span", "label-controls");
    for (const label of labels) {
      const chooser = button("label", () => this.picker.open(row), ...this.named(label));
      chooser.title = "Choose another";
      controls.append(chooser);
    }
    if (sorting.corrected.has(row)) {
      const takeBack = () => this.decisions.decide(sorting.copiesOf(row)[0], null);
      const mark = button("link review", takeBack, `✓ ${sorting.reviewOf(row)}`);
      mark.title = "Take this back";
      controls.append(mark);
    } else {
      const confirm = button("plain confirm", () => this.settle(row, labels), "✓");
      confirm.title = "This is right";
      confirm.ariaLabel = "This is right";
      controls.append(confirm);
    }
    return controls;
  }

  /** @param {number} row */
  alternativeControls(row) {
    const label = this.alternativeOf(row);
    if (label === null) {
      return [];
    }
    const control = button("label alternative", () => this.give(row, label), ...this.named(label));
    control.title = this.review.has_tags ? "Add this tag" : "Give this label instead";
    return [control];
  }

  /** @param {number} label */
  named(label) {
    return [swatch(this.state.colourOf(label)), usersText("name", this.state.content.categories[label].name)];
  }
}

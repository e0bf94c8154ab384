// The dialog in which a person chooses a row's label.

import { button, byId, byIdAs, element, onClick, refill, setPressed, usersText } from "./dom.js";
import { swatch } from "./levels.js";
import { folded, searchWords } from "./listing.js";
import { shortened } from "./wording.js";

/** @import { MapState } from "./map-state.js" */

const QUOTED_CHARS = 300;
const KEYED_LABELS = 9;
const HINTED_CHARS = 18;

export class Picker {
  /**
   * @param {MapState} state
   * @param {Review} review
   * @param {(row: number, label: number) => void} give
   */
  constructor(state, review, give) {
    this.state = state;
    this.review = review;
    this.give = give;
    this.dialog = byIdAs("picker", HTMLDialogElement);
    this.search = byIdAs("picker-search", HTMLInputElement);
    this.row = 0;
    /** In the caller's order, so that a label keeps its key from one run to the next. */
    this.names = state.content.categories.slice(0, review.no_label).map((category) => category.name);
  }

  /** @param {(row: number) => void} onClose */
  start(onClose) {
    if (this.review.has_tags) {
      byId("picker-title").textContent = "Choose the tags";
    }
    this.search.addEventListener("input", () => this.draw());
    this.dialog.addEventListener("keydown", (event) => this.takeKey(event));
    this.dialog.addEventListener("close", () => onClose(this.row));
    onClick("picker-close", () => this.dialog.close());
  }

  /** @param {string} key */
  labelOfKey(key) {
    const isKeyOfALabel = /^[1-9]$/.test(key) && Number(key) <= this.names.length;
    return isKeyOfALabel ? Number(key) - 1 : null;
  }

  /** @returns {[key: string, meaning: string][]} */
  keyMeanings() {
    if (this.names.length > KEYED_LABELS) {
      return [["1–9", "the first labels"]];
    }
    return this.names.map((name, label) => [String(label + 1), shortened(name, HINTED_CHARS)]);
  }

  /** @param {number} row */
  open(row) {
    this.row = row;
    this.search.value = "";
    byId("picker-text").textContent = shortened(this.state.content.listing.texts[row], QUOTED_CHARS);
    this.draw();
    this.dialog.showModal();
  }

  draw() {
    const words = searchWords(this.search.value);
    const choices = [];
    for (const [label, name] of this.names.entries()) {
      if (words.every((word) => folded(name).includes(word))) {
        choices.push(this.choiceOf(label));
      }
    }
    refill(byId("picker-labels"), choices.length ? choices : [element("p", "empty", "No label has these words.")]);
  }

  /** @param {number} label */
  choiceOf(label) {
    const state = this.state;
    const name = usersText("name", this.names[label]);
    const choice = button("entry entry-head", () => this.choose(label), swatch(state.colourOf(label)), name);
    if (label < KEYED_LABELS) {
      choice.append(element("kbd", "", String(label + 1)));
    }
    choice.dataset.key = `label-${label}`;
    setPressed(choice, state.sorting.categoriesOf(this.row).includes(label));
    return choice;
  }

  /** @param {number} label */
  choose(label) {
    this.give(this.row, label);
    if (this.review.has_tags) {
      this.draw();
    } else {
      this.dialog.close();
    }
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    /** @type {HTMLElement[]} */
    const stops = [this.search, ...byId("picker-labels").querySelectorAll("button")];
    const position = event.target instanceof HTMLElement ? stops.indexOf(event.target) : -1;
    const keyedLabel = this.labelOfKey(event.key);
    // Otherwise the digit may be meant for the search.
    const takesDigits = this.search.value === "" && !this.names.some((name) => /\d/.test(name));
    if (keyedLabel !== null && takesDigits) {
      this.choose(keyedLabel);
    } else if (event.key === "ArrowDown") {
      stops[position + 1]?.focus();
    } else if (event.key === "ArrowUp") {
      stops[position - 1]?.focus();
    } else if (event.key === "Enter" && position === 0 && this.search.value && !event.isComposing) {
      stops[1]?.click();
    } else {
      return;
    }
    event.preventDefault();
  }
}

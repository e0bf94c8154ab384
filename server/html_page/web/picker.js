// The dialog in which a person chooses a row's label.

import { button, byId, byIdAs, element, onClick, refill, setPressed, usersText } from "./dom.js";
import { swatch } from "./levels.js";
import { searchWords } from "./listing.js";
import { shortened } from "./wording.js";

/** @import { MapState } from "./map-state.js" */

const QUOTED_CHARS = 300;
const KEYED_LABELS = 9;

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
    this.names = state.content.categories.map((category) => category.name);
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
    if (key === "0") {
      return this.review.no_label;
    }
    const isKeyOfALabel = /^[1-9]$/.test(key) && Number(key) <= this.review.no_label;
    return isKeyOfALabel ? Number(key) - 1 : null;
  }

  /** @returns {[key: string, meaning: string][]} */
  keyMeanings() {
    if (this.review.no_label > KEYED_LABELS) {
      return [
        ["1–9", "the first labels"],
        ["0", "no label"],
      ];
    }
    return this.names.map((name, label) => [this.keyOf(label), name]);
  }

  /** @param {number} label */
  keyOf(label) {
    if (label === this.review.no_label) {
      return "0";
    }
    return label < KEYED_LABELS ? String(label + 1) : "";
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
    const spellings = this.names.map((name) => searchWords(name).join(" "));
    const labels = [...spellings.keys()].filter((label) => words.every((word) => spellings[label].includes(word)));
    // Enter takes the first, so that is the one whose very name was typed.
    const isExact = (/** @type {number} */ label) => Number(spellings[label] === words.join(" "));
    labels.sort((first, second) => isExact(second) - isExact(first));
    const choices = labels.map((label) => this.choiceOf(label));
    refill(byId("picker-labels"), choices.length ? choices : [element("p", "empty", "No label has these words.")]);
  }

  /** @param {number} label */
  choiceOf(label) {
    const state = this.state;
    const name = usersText("name", this.names[label]);
    const choice = button("entry entry-head", () => this.choose(label), swatch(state.colourOf(label)), name);
    if (this.keyOf(label)) {
      choice.append(element("kbd", "", this.keyOf(label)));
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

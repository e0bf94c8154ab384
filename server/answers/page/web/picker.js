// The dialog in which a person chooses a row's label.

import { button, byId, byIdAs, element, onClick, refill, setPressed, usersText } from "./dom.js";
import { swatch } from "./levels.js";
import { folded, searchWords } from "./listing.js";
import { shortened } from "./wording.js";

/** @import { MapState } from "./map-state.js" */

const QUOTED_CHARS = 300;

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
    const labels = state.categories.regions.map((region) => region.categories[0]);
    /** In the order of the legend. The first nine have a digit as their key. */
    this.labels = labels.filter((label) => label !== review.no_label);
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
    if (!/^[1-9]$/.test(key)) {
      return null;
    }
    return this.labels[Number(key) - 1] ?? null;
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
    for (const [position, label] of this.labels.entries()) {
      const name = folded(this.state.content.categories[label].name);
      if (words.every((word) => name.includes(word))) {
        choices.push(this.choiceOf(label, position));
      }
    }
    refill(byId("picker-labels"), choices.length ? choices : [element("p", "empty", "No label has these words.")]);
  }

  /**
   * @param {number} label
   * @param {number} position
   */
  choiceOf(label, position) {
    const state = this.state;
    const name = usersText("name", state.content.categories[label].name);
    const choice = button("entry entry-head", () => this.choose(label), swatch(state.colourOf(label)), name);
    if (position < 9) {
      choice.append(element("kbd", "", String(position + 1)));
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
    if (event.key === "ArrowDown") {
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

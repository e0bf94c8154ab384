// What the browser keeps of a person's work across a reload: numbers of rows and labels, ids of pairs, and no text.

import { showWarning } from "./about.js";

export class Memory {
  /** @param {string} identity Tells this page's results from those of any other. */
  constructor(identity) {
    this.identity = identity;
    this.hasWarned = false;
  }

  /**
   * @param {string} name
   * @returns {unknown}
   */
  recall(name) {
    try {
      return JSON.parse(localStorage.getItem(this.keyOf(name)) ?? "null");
    } catch {
      return null;
    }
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  keep(name, value) {
    try {
      localStorage.setItem(this.keyOf(name), JSON.stringify(value));
    } catch {
      this.warnOnce();
    }
  }

  /**
   * Hear of what another tab with the same page keeps, so that neither overwrites the other's work.
   * @param {string} name
   * @param {() => void} onChange
   */
  watch(name, onChange) {
    window.addEventListener("storage", (event) => {
      if (event.key === this.keyOf(name)) {
        onChange();
      }
    });
  }

  /** @param {string} name */
  keyOf(name) {
    return `local-semantics/v1/${this.identity}/${name}`;
  }

  warnOnce() {
    if (this.hasWarned) {
      return;
    }
    this.hasWarned = true;
    showWarning("This browser does not let the page keep your work. Save it before you reload or close the page.");
    window.addEventListener("beforeunload", (event) => event.preventDefault());
  }
}

// A long list, shown a page at a time and worked through by keyboard.

import { button, element, refill, usersText } from "./dom.js";
import { withCommas } from "./wording.js";

const PAGE_LENGTH = 50;
/** @type {[key: string, meaning: string][]} */
export const LIST_KEYS = [
  ["J", "next"],
  ["K", "previous"],
  ["Space", "show all"],
];
/** @type {Record<string, number>} */
const STEPS = { arrowdown: 1, j: 1, arrowup: -1, k: -1 };

export class PagedList {
  /**
   * @param {HTMLElement} body Gets an element for each entry of the page.
   * @param {HTMLElement} pager
   * @param {(entry: number) => HTMLElement} build
   * @param {() => HTMLElement} buildEmpty
   */
  constructor(body, pager, build, buildEmpty) {
    this.body = body;
    this.pager = pager;
    this.build = build;
    this.buildEmpty = buildEmpty;
    /** @type {number[]} */
    this.entries = [];
    /** The position in `entries` that the keys act on. Its page is the one shown. */
    this.current = 0;
    /** @type {(key: string, entry: number) => boolean} Gets a key in lower case, and says if it used it. */
    this.onKey = () => false;
    body.addEventListener("focusin", (event) => this.follow(event));
    document.addEventListener("keydown", (event) => this.takeKey(event));
  }

  /** @param {number[]} entries */
  show(entries) {
    this.entries = entries;
    this.current = 0;
    this.redraw();
  }

  get start() {
    return this.current - (this.current % PAGE_LENGTH);
  }

  redraw() {
    const shown = this.entries.slice(this.start, this.start + PAGE_LENGTH);
    const lines = shown.map((entry, offset) => this.lineOf(entry, this.start + offset));
    refill(this.body, lines.length ? lines : [this.buildEmpty()]);
    refill(this.pager, this.entries.length > PAGE_LENGTH ? this.pagerParts(shown.length) : []);
  }

  /** @param {number} position */
  goTo(position) {
    const oldStart = this.start;
    this.current = Math.max(0, Math.min(position, this.entries.length - 1));
    if (this.start !== oldStart) {
      this.redraw();
    }
    const line = this.body.children[this.current - this.start];
    if (line instanceof HTMLElement) {
      line.focus({ preventScroll: true });
      line.scrollIntoView({ block: "nearest" });
    }
  }

  /**
   * Let the keys go on after this entry, without taking the focus.
   * @param {number | undefined} entry
   */
  resumeAfter(entry) {
    const position = entry === undefined ? -1 : this.entries.indexOf(entry);
    this.current = Math.max(0, Math.min(position + 1, this.entries.length - 1));
    this.redraw();
  }

  /** @param {number} entry */
  goToEntry(entry) {
    const position = this.entries.indexOf(entry);
    if (position >= 0) {
      this.goTo(position);
    }
  }

  /**
   * @param {number} entry
   * @param {number} position
   */
  lineOf(entry, position) {
    const line = this.build(entry);
    line.dataset.key = String(position);
    // The list is one stop of the Tab key. The arrows move within it.
    line.tabIndex = position === this.current ? 0 : -1;
    for (const control of line.querySelectorAll("button")) {
      control.tabIndex = -1;
    }
    return line;
  }

  /** @param {number} shownCount */
  pagerParts(shownCount) {
    const end = this.start + shownCount;
    const previous = button("", () => this.goTo(this.start - PAGE_LENGTH), "Previous");
    previous.disabled = this.start === 0;
    const next = button("", () => this.goTo(end), "Next");
    next.disabled = end === this.entries.length;
    const range = `${withCommas(this.start + 1)}–${withCommas(end)} of ${withCommas(this.entries.length)}`;
    return [element("span", "quiet", range), previous, next];
  }

  /** @param {FocusEvent} event */
  follow(event) {
    const line = event.target instanceof Element ? event.target.closest("[data-key]") : null;
    if (!(line instanceof HTMLElement)) {
      return;
    }
    this.body.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    line.tabIndex = 0;
    this.current = Number(line.dataset.key);
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    if (!isShortcut(event) || event.ctrlKey || event.metaKey || this.entries.length === 0) {
      return;
    }
    const key = event.key.toLowerCase();
    const isInside = this.body.contains(document.activeElement);
    if (isInside && key in STEPS) {
      this.goTo(this.current + STEPS[key]);
      event.preventDefault();
    } else if (isInside && this.onKey(key, this.entries[this.current])) {
      event.preventDefault();
    } else if (key === "j") {
      this.goTo(this.current);
    }
  }
}

/**
 * Whether a key is meant for the page, and not for a field or a dialog.
 * @param {KeyboardEvent} event
 */
function isShortcut(event) {
  const isTyping = event.target instanceof Element && event.target.closest("input[type=search], select, dialog");
  return !isTyping && !event.altKey;
}

/**
 * Call `undo` on U, and on Ctrl+Z.
 * @param {() => void} undo
 */
export function onUndoKey(undo) {
  document.addEventListener("keydown", (event) => {
    const hasModifier = event.ctrlKey || event.metaKey;
    if (isShortcut(event) && !event.shiftKey && event.key.toLowerCase() === (hasModifier ? "z" : "u")) {
      event.preventDefault();
      undo();
    }
  });
}

/**
 * A line that names keys.
 * @param {[key: string, meaning: string][]} meanings
 */
export function keyHints(meanings) {
  return meanings.map(([key, meaning]) => element("span", "", element("kbd", "", key), " ", usersText("", meaning)));
}

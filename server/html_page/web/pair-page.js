// The page of matches, of duplicates and of changes.

import { showFigure } from "./about.js";
import { CutOff } from "./cut-off.js";
import { Decisions } from "./decisions.js";
import { byId, byIdAs, element, onClick, usersText } from "./dom.js";
import { SearchTexts, searchWords } from "./listing.js";
import { unfoldFocused } from "./long-text.js";
import { keyHints, LIST_KEYS, onUndoKey, PagedList } from "./paged-list.js";
import { savePairs } from "./pair-file.js";
import { PAIR_KINDS, SIDES } from "./pair-kinds.js";
import { pairLine } from "./pair-line.js";
import { counted, fileName, withCommas } from "./wording.js";

/** @import { Memory } from "./memory.js" */

/** Sorts after every sureness. */
const NO_SURENESS = 2;

/**
 * @param {PairContent} content
 * @param {Memory} memory
 */
export function startPairPage(content, memory) {
  byId("pair-page").hidden = false;
  if (content.kind !== "changes") {
    showFigure(withCommas(content.total), content.total === 1 ? "item" : "items");
  }
  for (const [meaning, count] of Object.entries(content.counts)) {
    showFigure(withCommas(count), meaning);
  }
  if (content.unshown.length) {
    showFigure(withCommas(content.pairs.length), "shown here, as a sample", "caution");
  }
  new PairPage(content, memory).start();
}

class PairPage {
  /**
   * @param {PairContent} content
   * @param {Memory} memory
   */
  constructor(content, memory) {
    this.content = content;
    this.kind = PAIR_KINDS[content.kind];
    const values = [...content.pairs.map((pair) => pair.sureness), ...content.unshown];
    this.cutOff = new CutOff(
      this.kind,
      values.filter((value) => typeof value === "number"),
      memory,
    );
    this.rejections = new Decisions(memory, () => {
      this.list.redraw();
      this.drawCounts();
    });
    this.list = new PagedList(
      byId("pairs"),
      byId("pair-pager"),
      (position) => this.lineOf(position),
      () => element("li", "empty", content.pairs.length ? "Nothing passes these filters." : "None was found."),
    );
    this.search = byIdAs("pair-search", HTMLInputElement);
    this.viewChoice = byIdAs("pair-view", HTMLSelectElement);
    this.orderChoice = byIdAs("pair-order", HTMLSelectElement);
    this.searchTexts = { left: new SearchTexts(content.left), right: new SearchTexts(content.right) };
    this.views = this.allViews();
    this.order = this.sorted();
  }

  start() {
    this.viewChoice.append(...[...this.views.keys()].map((name) => new Option(name)));
    this.drawHeads();
    byId("pair-keys").append(...keyHints([...LIST_KEYS, ["X", "reject"], ["U", "undo"]]));
    this.cutOff.start(() => this.showPairs());
    this.search.addEventListener("input", () => this.showPairs());
    this.viewChoice.addEventListener("change", () => this.showPairs());
    this.orderChoice.addEventListener("change", () => {
      this.order = this.sorted();
      this.showPairs();
    });
    onClick("undo-rejection", () => this.undo());
    onUndoKey(() => this.undo());
    onClick("save-pairs", () => savePairs(this.content, this.kept()));
    this.list.onKey = (key, position) => this.takeKey(key, position);
    this.showPairs();
  }

  /** The sets of pairs that can be shown, by their names. */
  allViews() {
    const { pairs, counts, kind } = this.content;
    /** @type {Map<string, (position: number) => boolean>} */
    const views = new Map();
    views.set("Reaching the cut-off", (position) => this.passes(pairs[position].sureness));
    if (kind === "changes") {
      for (const change of ["changed", "added", "removed", "moved"].filter((name) => counts[name] > 0)) {
        views.set(`Only ${change}`, (position) => Boolean(pairs[position].change?.includes(change)));
      }
    } else {
      views.set("Differing in a fact", (position) => Boolean(pairs[position].differs?.length));
    }
    views.set("Below the cut-off", (position) => this.isPair(position) && !this.passes(pairs[position].sureness));
    views.set("Rejected", (position) => this.rejections.verdicts.has(position));
    if (counts.unmatched > 0) {
      views.set("Without a partner", (position) => !this.isPair(position));
    }
    return views;
  }

  /**
   * An item that found no partner is listed, but is no pair.
   * @param {number} position
   */
  isPair(position) {
    return this.content.kind !== "matches" || this.content.pairs[position].right !== undefined;
  }

  /**
   * What was added or removed has no sureness, and no cut-off drops it.
   * @param {number | null | undefined} sureness
   */
  passes(sureness) {
    const isExempt = this.content.kind === "changes" && typeof sureness !== "number";
    return isExempt || this.cutOff.isReachedBy(sureness);
  }

  kept() {
    const pairs = this.content.pairs;
    const rejected = this.rejections.verdicts;
    return [...pairs.keys()].filter((position) => this.passes(pairs[position].sureness) && !rejected.has(position));
  }

  sorted() {
    const { pairs, kind, right } = this.content;
    const direction = this.orderChoice.value === "most" ? -1 : 1;
    let keys = pairs.map(({ sureness }) => (sureness === undefined ? NO_SURENESS : direction * sureness));
    if (this.orderChoice.value === "given") {
      keys = pairs.map((pair, position) => (kind === "duplicates" ? right.indices[pair.right ?? 0] : position));
    }
    return [...pairs.keys()].sort((first, second) => keys[first] - keys[second]);
  }

  showPairs() {
    const isInView = this.views.get(this.viewChoice.value) ?? Boolean;
    const words = searchWords(this.search.value);
    const hasWords = (/** @type {number} */ position) => words.every((word) => this.hasWord(position, word));
    this.list.show(this.order.filter(isInView).filter(hasWords));
    this.drawCounts();
  }

  /**
   * @param {number} position
   * @param {string} word
   */
  hasWord(position, word) {
    return SIDES.some((side) => {
      const row = this.content.pairs[position][side];
      return row !== undefined && this.searchTexts[side].of(row).includes(word);
    });
  }

  drawHeads() {
    const heads = SIDES.map((side) => {
      const paths = this.content[side].paths;
      const source = paths.length === 1 && this.content.kind !== "duplicates" ? fileName(paths[0]) : "";
      return element("div", "", `${this.kind.titles[side]} `, usersText("quiet", source));
    });
    const measure = this.content.kind === "changes" ? "Change" : this.kind.measure;
    byId("pair-heads").append(element("div", "", measure), ...heads);
  }

  drawCounts() {
    const { pairs, unshown, counts } = this.content;
    const noun = this.kind.noun;
    const keptHere = this.kept().length;
    const keptInAll = keptHere + unshown.filter((sureness) => this.passes(sureness)).length;
    const total = counts.matched ?? pairs.length + unshown.length;
    const rejected = this.rejections.verdicts.size;
    const besides = rejected ? `, with ${withCommas(rejected)} rejected` : "";
    byId("kept").replaceChildren(
      "Keeps ",
      element("strong", "", withCommas(keptInAll)),
      ` of ${counted(total, noun)}${besides}`,
    );
    byId("pair-count").textContent = `${withCommas(this.list.entries.length)} shown`;
    const save = byIdAs("save-pairs", HTMLButtonElement);
    save.textContent = `Save ${counted(keptHere, noun)}${unshown.length ? " of the sample" : ""}`;
    save.disabled = keptHere === 0;
    byIdAs("undo-rejection", HTMLButtonElement).disabled = this.rejections.steps.length === 0;
  }

  /** @param {number} position */
  lineOf(position) {
    const rejection = { isRejected: this.rejections.verdicts.has(position), toggle: () => this.toggle(position) };
    return pairLine(this.content, this.content.pairs[position], this.isPair(position) ? rejection : null);
  }

  /** @param {number} position */
  toggle(position) {
    this.rejections.decide(position, this.rejections.verdicts.has(position) ? null : []);
  }

  undo() {
    const position = this.rejections.undo();
    if (position !== undefined) {
      this.list.goToEntry(position);
    }
  }

  /**
   * @param {string} key
   * @param {number} position
   */
  takeKey(key, position) {
    if (key === " ") {
      return unfoldFocused();
    }
    if (key !== "x" || !this.isPair(position)) {
      return false;
    }
    this.toggle(position);
    this.list.goTo(this.list.current + 1);
    return true;
  }
}

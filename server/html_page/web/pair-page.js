// The page of matches, of duplicates and of changes.

import { showFigure } from "./about.js";
import { CutOff } from "./cut-off.js";
import { Decisions } from "./decisions.js";
import { byId, byIdAs, element, onClick, usersText } from "./dom.js";
import { SearchTexts, searchWords } from "./listing.js";
import { unfoldFocused } from "./long-text.js";
import { keyHints, LIST_KEYS, onUndoKey, PagedList } from "./paged-list.js";
import { repeatsOf, savePairs, saveRejections, saveWithoutRepeats, saveWithPartners } from "./pair-file.js";
import { isOfOneList, PAIR_KINDS, SIDES } from "./pair-kinds.js";
import { pairLine } from "./pair-line.js";
import { counted, fileName, withCommas } from "./wording.js";

/** @import { Memory } from "./memory.js" */

/** Sorts after every sureness. */
const NO_SURENESS = 2;

/**
 * @param {PairContent} content
 * @param {Memory} memory
 * @param {Memory} memoryOfFiles
 */
export function startPairPage(content, memory, memoryOfFiles) {
  byId("pair-page").hidden = false;
  new PairPage(content, memory, memoryOfFiles).start();
}

class PairPage {
  /**
   * @param {PairContent} content
   * @param {Memory} memory
   * @param {Memory} memoryOfFiles
   */
  constructor(content, memory, memoryOfFiles) {
    this.content = content;
    this.kind = PAIR_KINDS[content.kind];
    const values = [...content.pairs.map((pair) => pair.sureness), ...content.unshown];
    this.cutOff = new CutOff(
      this.kind,
      values.filter((value) => typeof value === "number"),
      memory,
    );
    this.ids = content.pairs.map((pair, position) => pair.id ?? String(position));
    /** @type {Decisions<string>} A change has no id, so its rejection belongs to this page alone. */
    this.rejections = new Decisions(content.kind === "changes" ? memory : memoryOfFiles, () => {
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
    this.orderChoice.hidden = this.content.kind === "changes";
    this.cutOff.start(this.content.cut, () => this.showPairs());
    this.search.addEventListener("input", () => this.showPairs());
    this.viewChoice.addEventListener("change", () => this.showPairs());
    this.orderChoice.addEventListener("change", () => {
      this.order = this.sorted();
      this.showPairs();
    });
    onClick("undo-rejection", () => this.undo());
    onUndoKey(() => this.undo());
    onClick("save-pairs", () => savePairs(this.content, this.kept()));
    onClick("save-table", () => this.saveTable());
    onClick("save-rejections", () => saveRejections(this.content, this.rejectedIds()));
    this.list.onKey = (key, position) => this.takeKey(key, position);
    this.showPairs();
    this.list.resumeAfter(this.ids.indexOf(this.rejections.steps.at(-1)?.[0] ?? ""));
  }

  /** The sets of pairs that can be shown, by their names. */
  allViews() {
    const { pairs, counts, kind } = this.content;
    /** @type {Map<string, (position: number) => boolean>} */
    const views = new Map();
    const passes = (/** @type {number} */ position) => this.passes(pairs[position].sureness);
    views.set(kind === "changes" ? "All changes" : "Reaching the cut-off", passes);
    if (kind === "changes") {
      for (const change of ["changed", "added", "removed", "moved"].filter((name) => counts[name] > 0)) {
        views.set(`Only ${change}`, (position) => Boolean(pairs[position].change?.includes(change)));
      }
    } else {
      views.set("Differing in a fact", (position) => Boolean(pairs[position].differs?.length));
      views.set("Below the cut-off", (position) => this.isPair(position) && !passes(position));
    }
    views.set("Rejected", (position) => this.isRejected(position));
    if (kind === "matches") {
      views.set("Without a partner", (position) => !passes(position) || this.isRejected(position));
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
   * No cut-off drops a change.
   * @param {number | null | undefined} sureness
   */
  passes(sureness) {
    return this.content.kind === "changes" || this.cutOff.isReachedBy(sureness);
  }

  kept() {
    const pairs = this.content.pairs;
    return [...pairs.keys()].filter((position) => this.passes(pairs[position].sureness) && !this.isRejected(position));
  }

  sorted() {
    const { pairs, right } = this.content;
    const direction = this.orderChoice.value === "most" ? -1 : 1;
    let keys = pairs.map(({ sureness }) => (sureness === undefined ? NO_SURENESS : direction * sureness));
    if (this.orderChoice.value === "given") {
      keys = pairs.map((pair, position) => (isOfOneList(this.content) ? right.indices[pair.right ?? 0] : position));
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
    const { left, right } = this.content;
    const heads = SIDES.map((side) => {
      const paths = this.content[side].paths;
      const hasOneFile = paths.length === 1 && !isOfOneList(this.content);
      const source = hasOneFile ? fileName(paths[0], [...left.paths, ...right.paths]) : "";
      return element("div", "", `${this.kind.titles[side]} `, usersText("quiet", source));
    });
    byId("pair-heads").append(element("div", "", this.kind.measure), ...heads);
  }

  drawCounts() {
    const { unshown, table, kind } = this.content;
    const kept = this.kept();
    const keptUnshown = unshown.filter((sureness) => this.passes(sureness)).length;
    const rejected = this.rejectedIds().length;
    const besides = rejected ? `, with ${withCommas(rejected)} rejected` : "";
    const keptInAll = element("strong", "", counted(kept.length + keptUnshown, this.kind.noun));
    byId("kept").replaceChildren("Keeps ", keptInAll, besides);
    this.drawFigures(kept, keptUnshown);
    byId("pair-count").textContent = `${withCommas(this.list.entries.length)} shown`;
    const save = byIdAs("save-pairs", HTMLButtonElement);
    save.textContent = `Save ${counted(kept.length, this.kind.noun)}${unshown.length ? " of the sample" : ""}`;
    save.disabled = kept.length === 0;
    save.classList.toggle("primary", table === null);
    byId("save-table").hidden = table === null;
    byId("save-table").textContent = kind === "matches" ? "Save with partners" : "Save without repeats";
    byId("save-rejections").hidden = rejected === 0 || kind === "duplicates" || kind === "changes";
    byIdAs("undo-rejection", HTMLButtonElement).disabled = this.rejections.steps.length === 0;
  }

  /**
   * @param {number[]} kept
   * @param {number} keptUnshown
   */
  drawFigures(kept, keptUnshown) {
    const { kind, counts, unshown, pairs, table } = this.content;
    const total = table?.rows.length ?? this.content.total;
    let figures = counts;
    if (kind === "matches") {
      const matched = kept.length + keptUnshown;
      figures = { rows: total, "with a partner": matched, without: total - matched };
    } else if (kind !== "changes") {
      const going = repeatsOf(this.content, kept).size + keptUnshown;
      figures = { rows: total, "go, as repeats": going, stay: total - going };
    }
    byId("figures").replaceChildren();
    for (const [meaning, count] of Object.entries(figures)) {
      showFigure(withCommas(count), meaning);
    }
    if (unshown.length) {
      showFigure(withCommas(pairs.length), "shown here, as a sample", "caution");
    }
  }

  saveTable() {
    const { table, right_table: partners } = this.content;
    if (table && partners) {
      saveWithPartners(this.content, table, partners, this.kept());
    } else if (table) {
      saveWithoutRepeats(this.content, table, this.kept());
    }
  }

  /** @param {number} position */
  isRejected(position) {
    return this.rejections.verdicts.has(this.ids[position]);
  }

  rejectedIds() {
    return this.ids.filter((_, position) => this.isRejected(position));
  }

  /** @param {number} position */
  lineOf(position) {
    const rejection = { isRejected: this.isRejected(position), toggle: () => this.toggle(position) };
    return pairLine(this.content, this.content.pairs[position], this.isPair(position) ? rejection : null);
  }

  /** @param {number} position */
  toggle(position) {
    this.rejections.decide(this.ids[position], this.isRejected(position) ? null : []);
  }

  undo() {
    this.list.goToEntry(this.ids.indexOf(this.rejections.undo() ?? ""));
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

// The slider on the cut-off, over a histogram of all pairs.

import { byId, byIdAs, element } from "./dom.js";

/** @import { Memory } from "./memory.js" */
/** @import { PairKind } from "./pair-kinds.js" */

const HISTOGRAM_BARS = 50;

export class CutOff {
  /**
   * @param {PairKind} kind
   * @param {number[]} values The sureness of every pair that has one.
   * @param {Memory} memory
   */
  constructor(kind, values, memory) {
    this.kind = kind;
    this.values = values;
    this.memory = memory;
    this.slider = byIdAs("cut-off", HTMLInputElement);
    const lowest = values.reduce((least, value) => Math.min(least, value), 0.99);
    this.least = Math.floor(100 * lowest + 1e-6) / 100;
    this.value = this.least;
  }

  /**
   * @param {number} cut Where the answer has it.
   * @param {() => void} onChange
   */
  start(cut, onChange) {
    const { slider, kind } = this;
    byId("cut-off-card").hidden = this.values.length === 0;
    byId("cut-off-name").textContent = `${kind.measure} at least`;
    byId("cut-off-help").textContent = kind.help;
    byId("cut-off-least").textContent = String(this.least);
    slider.min = String(this.least);
    slider.max = "1";
    slider.step = (10 ** -kind.digits).toFixed(kind.digits);
    this.drawHistogram();
    this.moveTo(Number(this.memory.recall("cut-off") ?? Math.max(cut, this.least)));
    slider.addEventListener("input", () => {
      this.moveTo(Number(slider.value));
      this.memory.keep("cut-off", this.value);
      onChange();
    });
  }

  /** @param {number | null | undefined} sureness */
  isReachedBy(sureness) {
    return typeof sureness === "number" && sureness >= this.value;
  }

  get barWidth() {
    return (1 - this.least) / HISTOGRAM_BARS;
  }

  /** @param {number} value */
  moveTo(value) {
    this.value = value;
    this.slider.value = String(value);
    byId("cut-off-value").textContent = this.value.toFixed(this.kind.digits);
    this.slider.style.setProperty("--dropped", `${(100 * (this.value - this.least)) / (1 - this.least)}%`);
    for (const [position, bar] of [...byId("histogram").children].entries()) {
      const middle = this.least + (position + 0.5) * this.barWidth;
      bar.classList.toggle("dropped", middle < this.value);
    }
  }

  drawHistogram() {
    const counts = new Array(HISTOGRAM_BARS).fill(0);
    for (const value of this.values) {
      const position = Math.floor((value - this.least) / this.barWidth);
      counts[Math.max(0, Math.min(position, HISTOGRAM_BARS - 1))] += 1;
    }
    const highest = Math.max(...counts);
    for (const count of counts) {
      const bar = element("span", "");
      // By the root, so that the few doubtful pairs show beside the many sure ones.
      bar.style.height = `${100 * Math.sqrt(count / highest)}%`;
      byId("histogram").append(bar);
    }
  }
}

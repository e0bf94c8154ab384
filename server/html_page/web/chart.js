// The bars of the counts by the `by` column. They count all items, or those of the chosen group and area.

import { button, byId, element, refill, setPressed, usersText } from "./dom.js";
import { COLOURS, GREY } from "./levels.js";
import { withCommas } from "./wording.js";

/** @import { Region } from "./levels.js" */
/** @import { MapState } from "./map-state.js" */

/** @typedef {{ name: string, colour: number, count: number }} Slice */
/** @typedef {{ value: number, total: number, slices: Slice[] }} Bar */

const MOST_BARS = 120;
/** With more groups than this, slices are too thin to compare. */
const MOST_STACKED = 20;

/**
 * @param {MapState} state
 * @param {Breakdown} breakdown
 */
export function startChart(state, breakdown) {
  byId("chart-card").hidden = false;
  byId("chart-title").replaceChildren("By ", usersText("", breakdown.name));
  const values = chartedValues(breakdown);
  state.listen(() => {
    const { counts, totals } = countsToChart(state, breakdown);
    const bars = values.map((value) => barOf(state, value, counts[value], totals[value]));
    const longest = Math.max(1, ...bars.map((bar) => bar.total));
    const lines = bars.map((bar) => barLine(state, breakdown, bar, longest));
    refill(byId("chart"), [...chartCaption(state, breakdown), ...lines]);
  });
}

/**
 * @param {MapState} state
 * @param {Breakdown} breakdown
 */
function countsToChart({ filter, sorting }, breakdown) {
  if (filter.area === null) {
    return { counts: sorting.countsByValue(breakdown), totals: breakdown.totals };
  }
  /** @type {number[][]} */
  const rowsOfValue = breakdown.values.map(() => []);
  for (const row of filter.area) {
    rowsOfValue[breakdown.value_of_row[row]].push(row);
  }
  const ofValues = rowsOfValue.map((rows) => sorting.sizesAmong(rows));
  return { counts: ofValues.map(({ sizes }) => new Map(sizes.entries())), totals: ofValues.map(({ total }) => total) };
}

/**
 * @param {Breakdown} breakdown
 * @param {number} value
 */
export function valueName(breakdown, value) {
  return breakdown.values[value] || "(empty)";
}

/**
 * The commonest values. Numbers and dates are put in their own order.
 * @param {Breakdown} breakdown
 */
function chartedValues({ values, totals, order }) {
  const commonestFirst = [...values.keys()].sort((first, second) => totals[second] - totals[first]);
  const charted = commonestFirst.slice(0, MOST_BARS);
  if (order) {
    charted.sort((first, second) => (order[first] ?? Number.MAX_VALUE) - (order[second] ?? Number.MAX_VALUE));
  }
  return charted;
}

/**
 * @param {MapState} state
 * @param {Breakdown} breakdown
 */
function chartCaption(state, breakdown) {
  const captions = [];
  if (state.filter.area) {
    captions.push(element("p", "quiet", "Only the chosen area of the map"));
  }
  if (state.filter.region) {
    captions.push(element("p", "quiet", "Only ", usersText("", state.filter.region.name)));
  } else if (state.level.regions.length > MOST_STACKED) {
    captions.push(element("p", "quiet", "Choose one from the list to count only that."));
  } else if (state.level.regions.filter((region) => region.colour !== GREY).length > COLOURS) {
    captions.push(element("p", "quiet", `The ${COLOURS} largest are in colour.`));
  }
  if (breakdown.values.length > MOST_BARS) {
    captions.push(
      element("p", "quiet", `The ${MOST_BARS} commonest of ${withCommas(breakdown.values.length)} values.`),
    );
  }
  return captions;
}

/**
 * @param {MapState} state
 * @param {number} value
 * @param {Map<number, number>} counts Of each category.
 * @param {number} total
 * @returns {Bar}
 */
function barOf(state, value, counts, total) {
  /** @param {Region} region */
  function sliceOf(region) {
    const count = region.categories.reduce((sum, category) => sum + (counts.get(category) ?? 0), 0);
    return { name: region.name, colour: state.colourOf(region.categories[0]), count };
  }

  if (state.filter.region) {
    const slice = sliceOf(state.filter.region);
    return { value, total: slice.count, slices: [slice] };
  }
  if (state.level.regions.length > MOST_STACKED) {
    return { value, total, slices: [{ name: "All", colour: GREY, count: total }] };
  }
  // Past these, colours repeat, and a slice could not be told from another.
  const slices = state.level.regions.slice(0, COLOURS).map(sliceOf);
  const inAll = [...counts.values()].reduce((sum, count) => sum + count, 0);
  const inSlices = slices.reduce((sum, slice) => sum + slice.count, 0);
  slices.push({ name: "The rest", colour: GREY, count: inAll - inSlices });
  return { value, total, slices };
}

/**
 * @param {MapState} state
 * @param {Breakdown} breakdown
 * @param {Bar} bar
 * @param {number} longest
 */
function barLine(state, breakdown, { value, total, slices }, longest) {
  const stack = element("span", "stack");
  stack.style.width = `${(100 * total) / longest}%`;
  for (const { name, colour, count } of slices.filter((slice) => slice.count > 0)) {
    const slice = element("span", `colour-${colour}`);
    slice.style.flexGrow = String(count);
    slice.title = `${name}: ${withCommas(count)}`;
    stack.append(slice);
  }
  const isChosen = state.filter.value === value;
  const line = button(
    "bar",
    () => state.setFilter({ value: isChosen ? null : value }),
    usersText("name", valueName(breakdown, value)),
    element("span", "size", withCommas(total)),
    stack,
  );
  line.dataset.key = `value-${value}`;
  setPressed(line, isChosen);
  return line;
}

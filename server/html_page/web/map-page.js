// The page of groups, and that of labels.

import { showFigure } from "./about.js";
import { startChart } from "./chart.js";
import { Corrector } from "./corrector.js";
import { byId } from "./dom.js";
import { startLegend } from "./legend.js";
import { MapControls } from "./map-controls.js";
import { MapState } from "./map-state.js";
import { RowTable } from "./row-table.js";
import { percent, withCommas } from "./wording.js";

/** @import { Memory } from "./memory.js" */

const SHOWN_CONFUSIONS = 1;

/**
 * @param {MapContent} content
 * @param {Memory} memory
 */
export function startMapPage(content, memory) {
  byId("map-page").hidden = false;
  showMapFigures(content);
  const state = new MapState(content);
  const corrector = content.review ? new Corrector(state, content.review, memory) : null;
  startLegend(state);
  if (content.breakdown) {
    startChart(state, content.breakdown);
  }
  new RowTable(state, corrector).start();
  new MapControls(state).start();
  state.announce("filter");
  corrector?.resume();
}

/** @param {MapContent} content */
function showMapFigures(content) {
  showCount(content.total, content.lines ? "template" : "row");
  if (content.listing.texts.length < content.total) {
    showFigure(withCommas(content.listing.texts.length), "shown here, as a sample", "caution");
  }
  if (content.review) {
    if (content.review.subject) {
      showFigure(withCommas(content.categories[0].size), "found");
    } else {
      showCount(content.review.no_label, content.review.has_tags ? "tag" : "label");
    }
    showAccuracy(content.review);
    return;
  }
  if (content.themes.length) {
    showCount(content.themes.length, "theme");
  }
  showCount(content.categories.length, "group");
}

/**
 * @param {number} count
 * @param {string} noun
 */
function showCount(count, noun) {
  showFigure(withCommas(count), count === 1 ? noun : `${noun}s`);
}

/** @param {Review} review */
function showAccuracy({ accuracy, confused, subject, count_ranges: countRanges }) {
  if (accuracy === null) {
    showFigure("Unchecked", "Check a sample below to learn how often this is right", "caution");
    return;
  }
  const range = `${percent(accuracy.low)} to ${percent(accuracy.high)}`;
  const checked = withCommas(accuracy.checked);
  // Only a check on the rows themselves gives ranges for their counts.
  const isOfRows = Object.keys(countRanges).length > 0;
  const basis = isOfRows ? `${checked} checked rows` : `${checked} examples; the rows may differ`;
  showFigure(percent(accuracy.estimate), `right (95% range: ${range}), on ${basis}`, isOfRows ? "" : "caution");
  if (accuracy.precision !== undefined && accuracy.recall !== undefined) {
    showFigure(percent(accuracy.precision), subject ? "of those found are right" : "of given tags are right");
    showFigure(percent(accuracy.recall), subject ? "of the true ones were found" : "of true tags are given");
  }
  for (const { labels, count } of confused.slice(0, SHOWN_CONFUSIONS)) {
    showFigure(`${withCommas(count)}×`, `most confused: ${labels.join(" and ")}`);
  }
}

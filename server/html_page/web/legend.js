// The list of themes, groups or labels beside the map.

import { button, byId, element, onClick, refill, setPressed, usersText } from "./dom.js";
import { GREY, sizeOf, swatch } from "./levels.js";
import { describeSelection } from "./selection.js";
import { percent, withCommas } from "./wording.js";

/** @import { Region } from "./levels.js" */
/** @import { MapState } from "./map-state.js" */

/** @param {MapState} state */
export function startLegend(state) {
  const themes = state.themes;
  if (state.content.review) {
    byId("legend-title").textContent = state.content.review.has_tags ? "Tags" : "Labels";
  }
  if (themes) {
    byId("levels").hidden = false;
    onClick("level-themes", () => state.setLevel(themes));
    onClick("level-groups", () => state.setLevel(state.categories));
  }
  state.listen(() => drawLegend(state));
}

/** @param {MapState} state */
function drawLegend(state) {
  const showsThemes = state.level === state.themes;
  setPressed(byId("level-themes"), showsThemes);
  setPressed(byId("level-groups"), !showsThemes);
  if (state.themes) {
    byId("legend-title").textContent = showsThemes ? "Themes" : "Groups";
  }
  const chosen = state.filter.region;
  const whole = { total: wholeSize(state.content), sizes: state.sorting.sizes };
  const selection = state.selection();
  describeSelection(state, selection, whole.total);
  const counts = selection ?? whole;
  const regions = [...state.level.regions];
  if (selection) {
    regions.sort((first, second) => sizeOf(second, counts.sizes) - sizeOf(first, counts.sizes));
  }
  const lines = [];
  for (const region of regions) {
    const mayBeHidden = region.colour === GREY || selection !== null;
    if (mayBeHidden && region !== chosen && sizeOf(region, counts.sizes) === 0) {
      continue;
    }
    lines.push(element("li", "", legendEntry(state, region, counts)));
    if (region.isTheme && chosen && region.categories.includes(chosen.categories[0])) {
      for (const group of region.categories) {
        lines.push(element("li", "inner", legendEntry(state, state.categories.regionOfCategory[group], counts)));
      }
    }
  }
  refill(byId("legend"), lines);
}

/**
 * @param {MapState} state
 * @param {Region} region
 * @param {{ total: number, sizes: number[] }} counts
 */
function legendEntry(state, region, { total, sizes }) {
  const isChosen = state.filter.region === region;
  const size = sizeOf(region, sizes);
  const head = element(
    "span",
    "entry-head",
    swatch(state.colourOf(region.categories[0])),
    usersText("name", region.name),
    element("span", "size", withCommas(size)),
    element("span", "share quiet", percent(size / (total || 1))),
  );
  const entry = button("entry", () => state.toggleRegion(region), head, ...detailsOf(state, region, isChosen));
  entry.dataset.key = region.key;
  setPressed(entry, isChosen);
  return entry;
}

/**
 * What a share is a share of: the lines of a log, and otherwise the items.
 * @param {MapContent} content
 */
function wholeSize(content) {
  if (content.lines === null) {
    return content.total;
  }
  return content.categories.reduce((sum, category) => sum + category.size, 0);
}

/**
 * @param {MapState} state
 * @param {Region} region
 * @param {boolean} isChosen
 */
function detailsOf(state, region, isChosen) {
  const { categories, review } = state.content;
  const details = [];
  if (isChosen && region.keywords.length) {
    details.push(usersText("detail keywords", region.keywords.join(" · ")));
  }
  const typical = region.isTheme ? typicalOfTheme(categories, region) : categories[region.categories[0]].typical;
  const shownCount = isChosen && !region.isTheme ? typical.length : 1;
  for (const text of typical.slice(0, shownCount)) {
    details.push(usersText("detail typical", text));
  }
  const isOfAll = state.filter.value === null && state.filter.area === null;
  if (review && isOfAll && Object.hasOwn(review.count_ranges, region.name)) {
    const [low, high] = review.count_ranges[region.name].map(withCommas);
    details.push(element("span", "detail keywords", `True count: likely ${low} to ${high}`));
  }
  return details;
}

/**
 * The typical texts of a theme's groups. Those with the most of its keywords come first.
 * @param {Category[]} categories
 * @param {Region} theme
 */
function typicalOfTheme(categories, theme) {
  const texts = theme.categories.flatMap((group) => categories[group].typical);
  const keywordsIn = (/** @type {string} */ text) => theme.keywords.filter((word) => text.toLowerCase().includes(word));
  return texts.sort((first, second) => keywordsIn(second).length - keywordsIn(first).length);
}

// Saying what a chosen bar or area of the map is about.

import { byId, element, usersText } from "./dom.js";
import { GREY, sizeOf } from "./levels.js";
import { counted, percent } from "./wording.js";

/** @import { Region } from "./levels.js" */
/** @import { MapState } from "./map-state.js" */

const NAMED_SUBJECTS = 2;
const LEAST_LIFT = 1.5;
const LEAST_TO_STAND_OUT = 10;

/**
 * @param {MapState} state
 * @param {{ total: number, sizes: number[] } | null} selection
 * @param {number} whole The size of all.
 */
export function describeSelection(state, selection, whole) {
  const line = byId("selection");
  line.hidden = selection === null;
  if (selection === null) {
    return;
  }
  const { total, sizes } = selection;
  const shareOf = (/** @type {Region} */ region) => sizeOf(region, sizes) / total;
  const liftOf = (/** @type {Region} */ region) => (shareOf(region) * whole) / sizeOf(region, state.sorting.sizes);
  const present = state.level.regions.filter((region) => region.colour !== GREY && shareOf(region) > 0);
  line.replaceChildren(element("strong", "", `${counted(total, state.content.lines ? "line" : "row")} chosen.`));

  const largest = present.sort((first, second) => shareOf(second) - shareOf(first)).slice(0, NAMED_SUBJECTS);
  for (const [rank, region] of largest.entries()) {
    line.append(rank ? ", then " : " The commonest is ", quoted(region), ` (${percent(shareOf(region))})`);
  }
  line.append(largest.length ? "." : "");

  const sizeable = present.filter((region) => sizeOf(region, sizes) >= LEAST_TO_STAND_OUT);
  const [unusual] = sizeable.sort((first, second) => liftOf(second) - liftOf(first));
  if (unusual && liftOf(unusual) >= LEAST_LIFT && !state.filter.area) {
    line.append(" ", quoted(unusual), ` is ${liftOf(unusual).toFixed(1)} times as common as in all.`);
  }
}

/** @param {Region} region */
function quoted(region) {
  return usersText("", `“${region.name}”`);
}

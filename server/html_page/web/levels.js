// The themes, or the groups or labels, each with a colour and a place for its name on the map.

import { element } from "./dom.js";

/**
 * @typedef {object} Region A theme, a group or a label.
 * @property {string} key
 * @property {string} name
 * @property {string[]} keywords
 * @property {number[]} categories
 * @property {boolean} isTheme
 * @property {number} colour
 * @property {number[] | null} centre Null if it has no row.
 */

/**
 * @typedef {object} Level
 * @property {Region[]} regions Largest first.
 * @property {Region[]} regionOfCategory
 */

/** They are in base.css. */
export const COLOURS = 12;
/** The colour of what has no label, or no one subject. */
export const GREY = COLOURS;

const CENTRE_SAMPLE = 80;
const CENTRE_REACH = 700;

/** @param {MapContent} content */
export function categoryLevel(content) {
  const regions = content.categories.map(({ name, keywords }, number) => {
    return { key: `category-${number}`, name, keywords, categories: [number], isTheme: false };
  });
  return levelOf(content, regions);
}

/** @param {MapContent} content */
export function themeLevel(content) {
  const regions = content.themes.map(({ name, keywords, groups }, number) => {
    return { key: `theme-${number}`, name, keywords, categories: groups, isTheme: true };
  });
  return levelOf(content, regions);
}

/**
 * @param {Region} region
 * @param {number[]} sizes Of each category.
 */
export function sizeOf(region, sizes) {
  return region.categories.reduce((sum, category) => sum + sizes[category], 0);
}

/** @param {number} colour */
export function swatch(colour) {
  return element("span", `swatch colour-${colour}`);
}

/**
 * @param {MapContent} content
 * @param {Omit<Region, "colour" | "centre">[]} outlines
 * @returns {Level}
 */
function levelOf(content, outlines) {
  /** @type {number[][][]} */
  const pointsOfCategory = content.categories.map(() => []);
  for (const [row, categories] of content.categories_of_row.entries()) {
    for (const category of categories) {
      pointsOfCategory[category].push([content.x[row], content.y[row]]);
    }
  }
  /** @type {Region[]} */
  const regionOfCategory = [];
  const regions = outlines.map((outline) => {
    const points = outline.categories.flatMap((category) => pointsOfCategory[category]);
    const region = { ...outline, colour: GREY, centre: densestPoint(points) };
    for (const category of outline.categories) {
      regionOfCategory[category] = region;
    }
    return region;
  });

  const sizes = content.categories.map((category) => category.size);
  const isLeftOver = (/** @type {number} */ category) => {
    return category === content.review?.no_label || content.categories[category].is_mixed;
  };
  const unlabelled = regions.filter((region) => region.categories.every(isLeftOver));
  const named = regions.filter((region) => !unlabelled.includes(region));
  named.sort((first, second) => sizeOf(second, sizes) - sizeOf(first, sizes));
  giveColours(named);
  return { regions: [...named, ...unlabelled], regionOfCategory };
}

/**
 * The middle of the thickest crowd. The mean of all could lie in a gap between two crowds.
 * @param {number[][]} points
 */
function densestPoint(points) {
  const step = Math.ceil(points.length / CENTRE_SAMPLE);
  const sample = points.filter((_, position) => position % step === 0);
  /** @type {number[][]} */
  let thickest = [];
  for (const point of sample) {
    const crowd = sample.filter((other) => distance(point, other) < CENTRE_REACH);
    if (crowd.length > thickest.length) {
      thickest = crowd;
    }
  }
  if (thickest.length === 0) {
    return null;
  }
  return [0, 1].map((axis) => thickest.reduce((sum, point) => sum + point[axis], 0) / thickest.length);
}

/**
 * Once each colour is used, a region gets the one whose nearest use on the map is furthest away.
 * @param {Region[]} regions
 */
function giveColours(regions) {
  for (const [rank, region] of regions.entries()) {
    if (rank < COLOURS || region.centre === null) {
      region.colour = rank % COLOURS;
      continue;
    }
    const nearest = new Array(COLOURS).fill(Infinity);
    for (const other of regions.slice(0, rank)) {
      if (other.centre) {
        nearest[other.colour] = Math.min(nearest[other.colour], distance(region.centre, other.centre));
      }
    }
    region.colour = nearest.indexOf(Math.max(...nearest));
  }
}

/**
 * @param {number[]} first
 * @param {number[]} second
 */
function distance(first, second) {
  return Math.hypot(first[0] - second[0], first[1] - second[1]);
}

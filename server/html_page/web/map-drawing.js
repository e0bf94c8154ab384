// Painting the map: a dot for each row, and the names over them.

import { GREY } from "./levels.js";

/** @import { Camera, Point } from "./camera.js" */
/** @import { Region } from "./levels.js" */
/** @import { MapState } from "./map-state.js" */

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

/** Past so many, dots are squares, which are far quicker to paint and too small to tell from circles. */
const MOST_ROUND_DOTS = 8000;
const GROUP_NAMES_ZOOM = 2;
const NAME_WIDTH = 150;
const LINE_HEIGHT = 15;
const NAME_GAP = 7;
const PIXELS_FOR_A_NAME = 16_000;

export class MapDrawing {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {MapState} state
   * @param {Camera} camera
   */
  constructor(canvas, state, camera) {
    const context = canvas.getContext("2d");
    if (context === null) {
      throw new Error("This browser cannot draw the map.");
    }
    this.canvas = canvas;
    this.context = context;
    this.state = state;
    this.camera = camera;
    this.style = getComputedStyle(canvas);
    this.isPending = false;
    /** @type {{ region: Region, box: Box }[]} The names as they were last painted. */
    this.plates = [];
  }

  /** @param {Point} point */
  regionNamedAt(point) {
    return this.plates.find(({ box }) => isInside(point, box))?.region;
  }

  /** Paint once before the next frame, however often this is called. */
  request() {
    if (this.isPending) {
      return;
    }
    this.isPending = true;
    requestAnimationFrame(() => {
      this.isPending = false;
      this.paint();
    });
  }

  paint() {
    const { canvas, camera } = this;
    camera.resize(canvas.clientWidth, canvas.clientHeight);
    canvas.width = Math.round(camera.width * devicePixelRatio);
    canvas.height = Math.round(camera.height * devicePixelRatio);
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.paintDots();
    this.paintNames();
  }

  /** @param {string} name */
  colour(name) {
    return this.style.getPropertyValue(`--${name}`);
  }

  paintDots() {
    const { state, camera } = this;
    /** @type {number[]} */
    const faded = [];
    /** @type {number[][]} */
    const rowsOfColour = Array.from({ length: GREY + 1 }, () => []);
    for (const row of rowsInBox(state.content, camera, wholeFrame(camera))) {
      if (state.passes[row]) {
        rowsOfColour[state.colourOf(this.leadingCategory(row))].push(row);
      } else {
        faded.push(row);
      }
    }
    const roomForADot = Math.sqrt((camera.width * camera.height * camera.zoom) / state.passes.length);
    const radius = Math.max(0.8, Math.min(0.2 * roomForADot, 4.5));
    const inView = rowsOfColour.reduce((sum, rows) => sum + rows.length, faded.length);
    const isRound = inView <= MOST_ROUND_DOTS;
    this.paintRows(faded, this.colour("faded-dot"), radius, isRound);
    this.context.globalAlpha = 0.85;
    for (let colour = GREY; colour >= 0; colour--) {
      this.paintRows(rowsOfColour[colour], this.colour(`colour-${colour}`), radius, isRound);
    }
    this.context.globalAlpha = 1;
  }

  /**
   * Of a row's tags, the chosen one gives its colour.
   * @param {number} row
   */
  leadingCategory(row) {
    const categories = this.state.sorting.categoriesOf(row);
    const chosen = this.state.filter.region?.categories[0];
    return chosen !== undefined && categories.includes(chosen) ? chosen : categories[0];
  }

  /**
   * @param {number[]} rows
   * @param {string} colour
   * @param {number} radius
   * @param {boolean} isRound
   */
  paintRows(rows, colour, radius, isRound) {
    const { context, camera } = this;
    const content = this.state.content;
    context.fillStyle = colour;
    for (const row of rows) {
      const x = camera.screenX(content.x[row]);
      const y = camera.screenY(content.y[row]);
      if (isRound) {
        context.beginPath();
        context.arc(x, y, radius, 0, 2 * Math.PI);
        context.fill();
      } else {
        context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      }
    }
  }

  /** The regions to name, the most important first. */
  namedRegions() {
    const { level, categories, filter } = this.state;
    if (filter.region?.isTheme) {
      return filter.region.categories.map((group) => categories.regionOfCategory[group]);
    }
    if (filter.region) {
      return [filter.region];
    }
    return this.camera.zoom >= GROUP_NAMES_ZOOM ? categories.regions : level.regions;
  }

  paintNames() {
    const { context, camera } = this;
    context.font = `600 12px ${this.style.fontFamily}`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    const mostNames = (camera.width * camera.height) / PIXELS_FOR_A_NAME;
    this.plates = [];
    for (const region of this.namedRegions()) {
      const lines = this.wrapped(region.name);
      const box = this.boxFor(region, lines);
      if (box && this.plates.length < mostNames && !this.plates.some((plate) => overlap(box, plate.box))) {
        this.plates.push({ region, box });
        this.paintName(lines, box, this.state.colourOf(region.categories[0]));
      }
    }
  }

  /** @param {string} name */
  wrapped(name) {
    const [first, ...words] = name.split(" ");
    const lines = [first];
    for (const word of words) {
      const longer = `${lines.at(-1)} ${word}`;
      if (this.context.measureText(longer).width > NAME_WIDTH) {
        lines.push(word);
      } else {
        lines[lines.length - 1] = longer;
      }
    }
    return lines;
  }

  /**
   * Where a region's name goes. Null if the region is out of view.
   * @param {Region} region
   * @param {string[]} lines
   */
  boxFor({ centre }, lines) {
    const camera = this.camera;
    if (centre === null) {
      return null;
    }
    const point = { x: camera.screenX(centre[0]), y: camera.screenY(centre[1]) };
    if (!isInside(point, wholeFrame(camera))) {
      return null;
    }
    const width = Math.max(...lines.map((line) => this.context.measureText(line).width)) + 2 * NAME_GAP;
    const height = lines.length * LINE_HEIGHT + 4;
    const left = Math.max(2, Math.min(point.x - width / 2, camera.width - width - 2));
    // Above the middle, so that it does not hide a group of one dot.
    const top = Math.max(2, point.y - height - NAME_GAP);
    return { left, top, right: left + width, bottom: top + height };
  }

  /**
   * @param {string[]} lines
   * @param {Box} box
   * @param {number} colour
   */
  paintName(lines, { left, top, right, bottom }, colour) {
    const context = this.context;
    context.beginPath();
    context.roundRect(left, top, right - left, bottom - top, 5);
    context.fillStyle = this.colour("name-plate");
    context.fill();
    context.strokeStyle = this.colour(`colour-${colour}`);
    context.stroke();
    context.fillStyle = this.colour("ink");
    for (const [number, line] of lines.entries()) {
      context.fillText(line, (left + right) / 2, top + 2.5 + (number + 0.5) * LINE_HEIGHT);
    }
  }
}

/** @param {Camera} camera */
export function wholeFrame(camera) {
  return { left: 0, top: 0, right: camera.width, bottom: camera.height };
}

/**
 * The rows whose dots are in a box of the frame.
 * @param {MapContent} content
 * @param {Camera} camera
 * @param {Box} box
 */
export function rowsInBox(content, camera, box) {
  const rows = [];
  for (let row = 0; row < content.x.length; row++) {
    if (isInside({ x: camera.screenX(content.x[row]), y: camera.screenY(content.y[row]) }, box)) {
      rows.push(row);
    }
  }
  return rows;
}

/**
 * @param {Point} point
 * @param {Box} box
 */
function isInside({ x, y }, box) {
  return x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
}

/**
 * @param {Box} first
 * @param {Box} second
 */
function overlap(first, second) {
  const isBeside = first.right + NAME_GAP < second.left || second.right + NAME_GAP < first.left;
  const isAbove = first.bottom + 2 < second.top || second.bottom + 2 < first.top;
  return !isBeside && !isAbove;
}

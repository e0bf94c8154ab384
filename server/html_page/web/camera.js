// Which part of the map is in view.

/** @typedef {{ x: number, y: number }} Point */

const MOST_ZOOM = 64;
const MARGIN = 28;
/** A map's axes mean nothing, so it may be stretched this much to fill its frame. */
const MOST_STRETCH = 1.9;

export class Camera {
  /** @param {MapContent} content */
  constructor(content) {
    const [left, right] = extentOf(content.x);
    const [top, bottom] = extentOf(content.y);
    this.middle = { x: (left + right) / 2, y: (top + bottom) / 2 };
    this.span = { x: Math.max(1, right - left), y: Math.max(1, bottom - top) };
    /** The point of the map that is in the middle of the frame. */
    this.focus = { ...this.middle };
    this.zoom = 1;
    this.width = 0;
    this.height = 0;
    /** Pixels for one unit of the map, when all of it is in view. */
    this.fit = { x: 1, y: 1 };
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    this.width = width;
    this.height = height;
    const across = Math.max(1, width - 2 * MARGIN) / this.span.x;
    const down = Math.max(1, height - 2 * MARGIN) / this.span.y;
    this.fit = { x: Math.min(across, MOST_STRETCH * down), y: Math.min(down, MOST_STRETCH * across) };
  }

  /** @param {number} x */
  screenX(x) {
    return this.width / 2 + (x - this.focus.x) * this.fit.x * this.zoom;
  }

  /** @param {number} y */
  screenY(y) {
    return this.height / 2 + (y - this.focus.y) * this.fit.y * this.zoom;
  }

  /**
   * Move the map by so many pixels, but not out of its frame.
   * @param {number} across
   * @param {number} down
   */
  move(across, down) {
    const pixels = { x: across, y: down };
    for (const axis of /** @type {const} */ (["x", "y"])) {
      const wanted = this.focus[axis] - pixels[axis] / (this.fit[axis] * this.zoom);
      const reach = (this.span[axis] / 2) * (1 - 1 / this.zoom);
      this.focus[axis] = Math.max(this.middle[axis] - reach, Math.min(wanted, this.middle[axis] + reach));
    }
  }

  /**
   * Zoom so that what is at this point of the frame stays there.
   * @param {number} factor
   * @param {Point} point
   */
  zoomBy(factor, point = { x: this.width / 2, y: this.height / 2 }) {
    const zoom = Math.max(1, Math.min(this.zoom * factor, MOST_ZOOM));
    const growth = zoom / this.zoom - 1;
    this.zoom = zoom;
    this.move((this.width / 2 - point.x) * growth, (this.height / 2 - point.y) * growth);
  }
}

/** @param {number[]} values */
function extentOf(values) {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

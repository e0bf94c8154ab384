// Working the map by pointer and keyboard: preview, choose, move and zoom.

import { Camera } from "./camera.js";
import { byId, byIdAs, element, onClick, setPressed, usersText } from "./dom.js";
import { swatch } from "./levels.js";
import { placeOf } from "./listing.js";
import { MapDrawing, rowsInBox, wholeFrame } from "./map-drawing.js";
import { shortened } from "./wording.js";

/** @import { Point } from "./camera.js" */
/** @import { Box } from "./map-drawing.js" */
/** @import { MapState } from "./map-state.js" */

const ZOOM_STEP = 1.6;
const WHEEL_PIXELS_TO_DOUBLE = 300;
const POINTER_REACH = 12;
const LEAST_DRAG = 5;
const PREVIEW_CHARS = 280;
const PREVIEW_GAP = 14;
/** @type {Record<string, [number, number]>} */
const KEY_MOVES = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };
/** @type {Record<string, number>} */
const KEY_ZOOMS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 0 };

export class MapControls {
  /** @param {MapState} state */
  constructor(state) {
    this.state = state;
    this.canvas = byIdAs("map", HTMLCanvasElement);
    this.preview = byId("preview");
    this.camera = new Camera(state.content);
    this.drawing = new MapDrawing(this.canvas, state, this.camera);
    this.outline = element("div", "outline");
    /** Whether dragging chooses an area. Otherwise it moves the map. */
    this.selects = true;
    /** @type {{ start: Point, last: Point, hasMoved: boolean } | null} */
    this.drag = null;
    /** @type {{ middle: Point, spread: number } | null} Two fingers, when they were last seen. */
    this.pinch = null;
  }

  start() {
    const canvas = this.canvas;
    const repaint = () => this.drawing.request();
    this.state.listen(repaint);
    new ResizeObserver(repaint).observe(canvas);
    matchMedia("print").addEventListener("change", () => this.drawing.paint());
    new MutationObserver(repaint).observe(document.documentElement, { attributeFilter: ["data-scheme"] });

    canvas.addEventListener("pointerdown", (event) => this.press(event));
    canvas.addEventListener("pointermove", (event) => this.point(event));
    canvas.addEventListener("pointerup", (event) => this.release(event));
    canvas.addEventListener("pointercancel", () => this.endDrag());
    canvas.addEventListener("pointerleave", (event) => this.leave(event));
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    canvas.addEventListener("touchstart", (event) => this.followFingers(event), { passive: false });
    canvas.addEventListener("touchmove", (event) => this.followFingers(event), { passive: false });
    canvas.addEventListener("keydown", (event) => this.takeKey(event));
    onClick("zoom-in", () => this.zoomBy(ZOOM_STEP));
    onClick("zoom-out", () => this.zoomBy(1 / ZOOM_STEP));
    onClick("zoom-reset", () => this.zoomBy(0));
    onClick("map-select", () => this.setSelecting(true));
    onClick("map-move", () => this.setSelecting(false));
    // A finger on the map must still be able to scroll the page.
    this.setSelecting(!matchMedia("(pointer: coarse)").matches);
  }

  /** @param {boolean} selects */
  setSelecting(selects) {
    this.selects = selects;
    setPressed(byId("map-select"), selects);
    setPressed(byId("map-move"), !selects);
    this.canvas.classList.toggle("selects", selects);
  }

  /**
   * @param {number} factor
   * @param {Point} [point]
   */
  zoomBy(factor, point) {
    this.camera.zoomBy(factor, point);
    this.preview.hidden = true;
    this.drawing.request();
  }

  /** @param {WheelEvent} event */
  turnWheel(event) {
    // The wheel alone scrolls the page. A pinch on a touchpad comes with Ctrl.
    if (!event.ctrlKey && !event.metaKey) {
      return;
    }
    event.preventDefault();
    this.zoomBy(2 ** (-event.deltaY / WHEEL_PIXELS_TO_DOUBLE), pointOf(event));
  }

  /**
   * Two fingers zoom and move the map. One is left to scroll the page.
   * @param {TouchEvent} event
   */
  followFingers(event) {
    const before = event.type === "touchmove" ? this.pinch : null;
    this.pinch = null;
    if (event.touches.length !== 2) {
      return;
    }
    event.preventDefault();
    this.endDrag();
    const frame = this.canvas.getBoundingClientRect();
    const [one, other] = [...event.touches].map((touch) => ({
      x: touch.clientX - frame.x,
      y: touch.clientY - frame.y,
    }));
    const middle = { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2 };
    this.pinch = { middle, spread: Math.max(1, Math.hypot(one.x - other.x, one.y - other.y)) };
    if (before) {
      this.camera.move(middle.x - before.middle.x, middle.y - before.middle.y);
      this.zoomBy(this.pinch.spread / before.spread, middle);
    }
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    if (event.key in KEY_MOVES) {
      this.camera.move(...KEY_MOVES[event.key]);
      this.drawing.request();
    } else if (event.key in KEY_ZOOMS) {
      this.zoomBy(KEY_ZOOMS[event.key]);
    } else if (event.key === "Enter") {
      this.chooseArea(wholeFrame(this.camera));
    } else if (event.key === "Escape") {
      this.state.setFilter({ area: null });
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button === 0) {
      this.canvas.setPointerCapture(event.pointerId);
      this.drag = { start: pointOf(event), last: pointOf(event), hasMoved: false };
    }
  }

  /** @param {PointerEvent} event */
  point(event) {
    const point = pointOf(event);
    const drag = this.drag;
    if (drag === null) {
      this.showPreview(point);
      return;
    }
    drag.hasMoved ||= Math.hypot(point.x - drag.start.x, point.y - drag.start.y) > LEAST_DRAG;
    if (!drag.hasMoved) {
      return;
    }
    this.preview.hidden = true;
    if (this.selects) {
      this.showOutline(boxBetween(drag.start, point));
    } else if (event.pointerType !== "touch") {
      this.camera.move(point.x - drag.last.x, point.y - drag.last.y);
      this.drawing.request();
    }
    drag.last = point;
  }

  /** @param {PointerEvent} event */
  release(event) {
    const drag = this.drag;
    this.endDrag();
    if (drag && !drag.hasMoved) {
      this.chooseAt(pointOf(event), event.pointerType === "touch");
    } else if (drag && this.selects) {
      this.chooseArea(boxBetween(drag.start, pointOf(event)));
    }
  }

  /** @param {PointerEvent} event */
  leave(event) {
    // A finger leaves as soon as it has tapped.
    if (event.pointerType !== "touch") {
      this.preview.hidden = true;
    }
  }

  endDrag() {
    this.drag = null;
    this.outline.remove();
  }

  /** @param {Box} box */
  chooseArea(box) {
    this.state.setFilter({ area: new Set(rowsInBox(this.state.content, this.camera, box)) });
  }

  /**
   * @param {Point} point
   * @param {boolean} isTap A finger cannot hover, so its tap only reads a dot.
   */
  chooseAt(point, isTap) {
    const state = this.state;
    const named = this.drawing.regionNamedAt(point);
    const row = this.rowAt(point);
    this.showPreview(point);
    if (named) {
      state.toggleRegion(named);
    } else if (isTap) {
      return;
    } else if (row === null) {
      state.setFilter({ region: null, area: null });
    } else {
      state.toggleRegion(state.categories.regionOfCategory[state.sorting.categoriesOf(row)[0]]);
    }
    const legend = byId("legend");
    const entry = legend.querySelector('[aria-pressed="true"]');
    if (entry) {
      legend.scrollTop += entry.getBoundingClientRect().top - legend.getBoundingClientRect().top;
    }
  }

  /** @param {Point} point */
  rowAt(point) {
    const { x, y } = this.state.content;
    let nearest = null;
    let least = POINTER_REACH ** 2;
    for (let row = 0; row < x.length; row++) {
      const squared = (this.camera.screenX(x[row]) - point.x) ** 2 + (this.camera.screenY(y[row]) - point.y) ** 2;
      if (squared < least) {
        least = squared;
        nearest = row;
      }
    }
    return nearest;
  }

  /** @param {Box} box */
  showOutline({ left, top, right, bottom }) {
    const style = this.outline.style;
    style.translate = `${left}px ${top}px`;
    style.width = `${right - left}px`;
    style.height = `${bottom - top}px`;
    this.canvas.after(this.outline);
  }

  /** @param {Point} point */
  showPreview(point) {
    const { preview, state, camera } = this;
    const row = this.drawing.regionNamedAt(point) ? null : this.rowAt(point);
    preview.hidden = row === null;
    if (row === null) {
      return;
    }
    const listing = state.content.listing;
    const colour = state.colourOf(state.sorting.categoriesOf(row)[0]);
    preview.replaceChildren(
      element("span", "entry-head", swatch(colour), usersText("name", state.sorting.namesOf(row).join(", "))),
      usersText("", shortened(listing.texts[row], PREVIEW_CHARS)),
      usersText("quiet", placeOf(listing, row)),
    );
    const left = Math.min(point.x + PREVIEW_GAP, camera.width - preview.offsetWidth);
    const fitsBelow = point.y + PREVIEW_GAP + preview.offsetHeight <= camera.height;
    const top = fitsBelow ? point.y + PREVIEW_GAP : point.y - PREVIEW_GAP - preview.offsetHeight;
    preview.style.translate = `${Math.max(0, left)}px ${Math.max(0, top)}px`;
  }
}

/** @param {MouseEvent} event */
function pointOf(event) {
  return { x: event.offsetX, y: event.offsetY };
}

/**
 * @param {Point} first
 * @param {Point} second
 */
function boxBetween(first, second) {
  return {
    left: Math.min(first.x, second.x),
    top: Math.min(first.y, second.y),
    right: Math.max(first.x, second.x),
    bottom: Math.max(first.y, second.y),
  };
}

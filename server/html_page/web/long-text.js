// A user's text that may be too long to show whole at first.

import { button, element, usersText } from "./dom.js";
import { shortened } from "./wording.js";

const FOLDED_CHARS = 400;
/** So much stays in view on each side of a mark. */
const AROUND_A_MARK = 160;

/**
 * A text whose long unmarked stretches are folded, until a click shows all.
 * @param {string[]} pieces Every second one is marked.
 */
export function foldable(pieces) {
  const short = foldedPieces(pieces);
  const text = usersText("users-text", ...withMarks(short));
  if (short.some((piece, position) => piece !== pieces[position])) {
    const unfold = () => text.replaceChildren(...withMarks(pieces));
    text.append(" ", button("link unfold", unfold, "Show all"));
  }
  return text;
}

/**
 * Show all the texts of the line that has the focus. Returns whether there was more to show.
 */
export function unfoldFocused() {
  const buttons = document.activeElement?.querySelectorAll("button.unfold") ?? [];
  for (const unfold of buttons) {
    unfold.dispatchEvent(new Event("click"));
  }
  return buttons.length > 0;
}

/** @param {string[]} pieces */
function foldedPieces(pieces) {
  if (pieces.length === 1) {
    return [shortened(pieces[0], FOLDED_CHARS)];
  }
  return pieces.map((piece, position) => {
    if (position % 2 || piece.length <= FOLDED_CHARS) {
      return piece;
    }
    const end = Array.from(piece.slice(-AROUND_A_MARK)).slice(1).join("");
    return `${shortened(piece, AROUND_A_MARK)} ${end}`;
  });
}

/** @param {string[]} pieces */
function withMarks(pieces) {
  const children = [];
  for (const [position, piece] of pieces.entries()) {
    if (piece) {
      children.push(position % 2 ? element("mark", "", piece) : piece);
    }
  }
  return children;
}

// One pair on the page: its two texts side by side, with the differing words marked.

import { button, element, setPressed, usersText } from "./dom.js";
import { placeOf } from "./listing.js";
import { foldable } from "./long-text.js";
import { markDifferences } from "./marks.js";
import { isOfOneList, PAIR_KINDS, SIDES } from "./pair-kinds.js";

/**
 * @param {PairContent} content
 * @param {PagePair} pair
 * @param {{ isRejected: boolean, toggle: () => void } | null} rejection Null if there is nothing to reject.
 */
export function pairLine(content, pair, rejection) {
  const pieces = markedTexts(content, pair);
  const sides = SIDES.map((side) => sideOf(content, pair, side, pieces[side]));
  const line = element("li", `pair ${content.kind}`, verdictOf(content, pair), ...sides);
  if (rejection) {
    const reject = button("reject", rejection.toggle, rejection.isRejected ? "Rejected" : "Reject");
    setPressed(reject, rejection.isRejected);
    line.classList.toggle("rejected", rejection.isRejected);
    line.append(reject);
  }
  if (content.kind !== "changes" && pair.differs?.length) {
    const phrases = pair.differs.map((phrase) => usersText("tag caution", phrase));
    line.append(element("p", "differs", element("span", "quiet", "Differs in"), ...phrases));
  }
  return line;
}

/**
 * The heads name the file of each of two lists. Within one list, each row names its own if there are several.
 * @param {PairContent} content
 * @param {"left" | "right"} side
 */
function namesFiles(content, side) {
  const { left, right } = content;
  return content[side].paths.length > 1 || (isOfOneList(content) && String(left.paths) !== String(right.paths));
}

/**
 * @param {PairContent} content
 * @param {PagePair} pair
 */
function markedTexts(content, pair) {
  const left = pair.left === undefined ? "" : content.left.texts[pair.left];
  const right = pair.right === undefined ? "" : content.right.texts[pair.right];
  if (content.kind !== "changes" && pair.right !== undefined) {
    return markDifferences(left, right);
  }
  return pair.parts?.find((part) => part.name === null) ?? { left: [left], right: [right] };
}

/**
 * @param {PairContent} content
 * @param {PagePair} pair
 */
function verdictOf(content, pair) {
  const verdict = element("div", "verdict");
  if (pair.change) {
    verdict.append(element("span", `tag ${pair.change.split(" ")[0]}`, pair.change));
  }
  if (pair.sureness !== undefined) {
    const digits = PAIR_KINDS[content.kind].digits;
    // Rounded down, so that it agrees with the cut-off.
    const sureness = Math.floor(pair.sureness * 10 ** digits + 1e-6) / 10 ** digits;
    verdict.append(element(pair.change ? "span" : "strong", "sureness", sureness.toFixed(digits)));
  }
  if (content.kind === "matches" && pair.score !== undefined) {
    verdict.append(element("span", "quiet", `score ${pair.score.toFixed(2)}`));
  }
  return verdict;
}

/**
 * @param {PairContent} content
 * @param {PagePair} pair
 * @param {"left" | "right"} side
 * @param {string[]} pieces
 */
function sideOf(content, pair, side, pieces) {
  const listing = content[side];
  const row = pair[side];
  const box = element("div", `side ${side}`);
  box.dataset.title = PAIR_KINDS[content.kind].titles[side];
  if (row === undefined) {
    box.classList.add("absent");
    box.append(content.kind === "changes" ? "Not in this version" : "No partner");
    return box;
  }
  box.classList.toggle("alone", pair.change === "added" || pair.change === "removed");
  box.append(foldable(pieces));
  for (const part of pair.parts ?? []) {
    if (part.name !== null) {
      box.append(element("p", "changed-cell", usersText("quiet", part.name), foldable(part[side])));
    }
  }
  const facts = element("p", "facts quiet", usersText("", placeOf(listing, row, namesFiles(content, side))));
  for (const { name, cells } of listing.columns) {
    facts.append(element("span", "", usersText("", name), ": ", usersText("", cells[row])));
  }
  box.append(facts);
  return box;
}

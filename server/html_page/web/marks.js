// Which words of two texts differ.

/** @typedef {{ text: string, key: string }} Word A word, a sign or a space. A space has no key. */

// It finds words in Chinese and Thai too.
const SEGMENTER = new Intl.Segmenter(undefined, { granularity: "word" });
const MOST_MARKED_CHARS = 50_000;

/**
 * Both texts in pieces, of which every second one is not in the other text.
 * @param {string} left
 * @param {string} right
 */
export function markDifferences(left, right) {
  if (left === right || left.length + right.length > MOST_MARKED_CHARS) {
    return { left: [left], right: [right] };
  }
  const leftWords = wordsOf(left);
  const rightWords = wordsOf(right);
  let leftMarks = unshared(leftWords, rightWords);
  let rightMarks = unshared(rightWords, leftWords);
  if (leftMarks.size === 0 && rightMarks.size === 0) {
    // "A owes B" and "B owes A" differ only in their order.
    leftMarks = displaced(leftWords, rightWords);
    rightMarks = displaced(rightWords, leftWords);
  }
  return { left: piecesOf(leftWords, leftMarks), right: piecesOf(rightWords, rightMarks) };
}

/** @param {string} text */
function wordsOf(text) {
  return Array.from(SEGMENTER.segment(text), ({ segment }) => ({ text: segment, key: segment.trim().toLowerCase() }));
}

/**
 * The words that the other text lacks, or has less often.
 * @param {Word[]} words
 * @param {Word[]} others
 */
function unshared(words, others) {
  const spare = new Map();
  for (const { key } of others) {
    spare.set(key, (spare.get(key) ?? 0) + 1);
  }
  /** @type {Set<Word>} */
  const marked = new Set();
  for (const word of words.filter(hasKey)) {
    const count = spare.get(word.key) ?? 0;
    if (count > 0) {
      spare.set(word.key, count - 1);
    } else {
      marked.add(word);
    }
  }
  return marked;
}

/**
 * @param {Word[]} words
 * @param {Word[]} others The same words, in some order.
 */
function displaced(words, others) {
  const otherKeys = others.filter(hasKey).map((word) => word.key);
  return new Set(words.filter(hasKey).filter((word, position) => word.key !== otherKeys[position]));
}

/** @param {Word} word */
function hasKey(word) {
  return word.key !== "";
}

/**
 * @param {Word[]} words
 * @param {Set<Word>} marked
 */
function piecesOf(words, marked) {
  const pieces = [""];
  for (const [position, word] of words.entries()) {
    const joinsTwoMarks = !hasKey(word) && marked.has(words[position - 1]) && marked.has(words[position + 1]);
    const isMarked = marked.has(word) || joinsTwoMarks;
    const isInAMark = pieces.length % 2 === 0;
    if (isMarked !== isInAMark) {
      pieces.push("");
    }
    pieces[pieces.length - 1] += word.text;
  }
  return pieces;
}

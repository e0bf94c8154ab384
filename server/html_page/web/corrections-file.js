// Saving the corrections as a table that classify takes as its examples.

import { saveCsv } from "./csv.js";
import { byId, byIdAs, element, onClick } from "./dom.js";
import { asCompared } from "./sorting.js";
import { counted, shortHash } from "./wording.js";

/** @import { CsvColumn } from "./csv.js" */
/** @import { Decisions } from "./decisions.js" */

const LEAST_CHECKED = 20;
const LEAST_CHECKED_SHARE = 0.9;
/** As teaching.py reads it. */
const NO_LABEL = "(none)";

/**
 * @param {MapContent} content
 * @param {Review} review
 * @param {Decisions<number>} decisions
 */
export function startSaving(content, review, decisions) {
  const textsFile = review.rerun.texts_file;
  const dialog = byIdAs("saved", HTMLDialogElement);
  onClick("save-corrections", () => {
    saveCorrections(content, review, decisions.verdicts);
    dialog.showModal();
  });
  onClick("saved-close", () => dialog.close());
  onClick("copy-command", copyCommand);
  if (textsFile) {
    const texts = content.listing.texts;
    byId("save-texts").hidden = false;
    byId("save-texts").textContent = `Save ${textsFile}`;
    /** @type {CsvColumn[]} */
    const columns = [
      { name: "index", cell: (row) => content.listing.indices[row] },
      { name: "text", cell: (row) => texts[row] },
    ];
    onClick("save-texts", () => saveCsv(textsFile, columns, [...texts.keys()]));
  }
}

/**
 * Save the file, and write what to do with it into the dialog.
 * @param {MapContent} content
 * @param {Review} review
 * @param {Map<number, number[]>} verdicts
 */
function saveCorrections(content, review, verdicts) {
  const rerun = review.rerun;
  const texts = content.listing.texts;
  const reviewed = new Set([...verdicts.keys()].map((row) => asCompared(texts[row])));
  const drawn = idsOfTheSample(content, review, reviewed);
  const earlierIds = new Map(rerun.examples.map(({ text, id }) => [asCompared(text), id]));
  const corrections = [...verdicts].map(([row, labels]) => {
    const key = asCompared(texts[row]);
    return { text: texts[row], labels, id: drawn.get(key) ?? earlierIds.get(key) ?? "" };
  });
  const earlier = rerun.examples.filter((example) => !reviewed.has(asCompared(example.text)));
  const examples = [...corrections, ...earlier];
  /** @type {CsvColumn[]} */
  const columns = [
    { name: "text", cell: (row) => examples[row].text },
    { name: "label", cell: (row) => labelCell(content, review, examples[row].labels) },
    { name: "id", cell: (row) => examples[row].id },
  ];
  // A browser gives a second file of one name another, and the command would then read the first.
  const name = `corrections-${shortHash(JSON.stringify(examples))}.csv`;
  saveCsv(name, columns, [...examples.keys()]);

  const also = earlier.length ? ` and ${counted(earlier.length, "earlier example")}` : "";
  const saved = `${name} has ${counted(corrections.length, "reviewed text")}${also}.`;
  const sampled = examples.filter((example) => example.id).length;
  const use = sampled
    ? `${counted(sampled, "text")} of a random sample will tell how often the next run is right.`
    : "They teach the next run. To learn how often it is right, check a sample too.";
  byId("saved-summary").textContent = `${saved} ${use}`;
  byId("saved-folder").textContent = rerun.folder ?? "the folder that it works in";
  byId("saved-run").textContent = rerun.texts_file ? `save ${rerun.texts_file} beside it, and run` : "run";
  showCommand(rerun.before_file + name + rerun.after_file);
}

/**
 * The ids of the sample's rows, by their texts, as far as a person went through them in order.
 * Rows that they picked from it are no random sample, and only teach.
 * @param {MapContent} content
 * @param {Review} review
 * @param {Set<string>} reviewed
 */
function idsOfTheSample(content, review, reviewed) {
  /** @type {[text: string, id: string][]} */
  const checked = [];
  let length = 0;
  for (const [position, [row, id]] of review.to_check.entries()) {
    const text = asCompared(content.listing.texts[row]);
    if (reviewed.has(text)) {
      checked.push([text, id]);
      length = checked.length >= LEAST_CHECKED_SHARE * (position + 1) ? checked.length : length;
    }
  }
  const isEnough = length >= Math.min(LEAST_CHECKED, review.to_check.length);
  return new Map(isEnough ? checked.slice(0, length) : []);
}

/** @param {string} command */
function showCommand(command) {
  const words = command.split(/( )/).map((word) => (word === " " ? word : element("span", "", word)));
  byId("command").replaceChildren(...words);
  byId("copy-command").textContent = "Copy the command";
}

/**
 * @param {MapContent} content
 * @param {Review} review
 * @param {number[]} labels
 */
function labelCell(content, review, labels) {
  const names = labels.filter((label) => label !== review.no_label).map((label) => content.categories[label].name);
  if (names.length === 0 && !review.has_tags) {
    return NO_LABEL;
  }
  const hasSeparator = review.has_tags && names.some((name) => /[;\n]/.test(name));
  return hasSeparator ? JSON.stringify(names) : names.join("; ");
}

async function copyCommand() {
  getSelection()?.selectAllChildren(byId("command"));
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    byId("copy-command").textContent = "Copied";
  } catch {
    byId("copy-command").textContent = "Press Ctrl+C to copy";
  }
}

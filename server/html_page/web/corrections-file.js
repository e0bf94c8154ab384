// Saving the corrections as a table that classify takes as its examples.

import { saveCsv } from "./csv.js";
import { byId, byIdAs, element, onClick } from "./dom.js";
import { asCompared } from "./sorting.js";
import { counted } from "./wording.js";

/** @import { CsvColumn } from "./csv.js" */
/** @import { Decisions } from "./decisions.js" */

const HASH_PRIME = 16_777_213;

/**
 * @param {MapContent} content
 * @param {Review} review
 * @param {Decisions} decisions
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
  const corrections = [...verdicts].map(([row, labels]) => ({ text: content.listing.texts[row], labels }));
  const correctedTexts = new Set(corrections.map((correction) => asCompared(correction.text)));
  const earlier = rerun.examples.filter((example) => !correctedTexts.has(asCompared(example.text)));
  const examples = [...corrections, ...earlier];
  /** @type {CsvColumn[]} */
  const columns = [
    { name: "text", cell: (row) => examples[row].text },
    { name: "label", cell: (row) => labelCell(content, review, examples[row].labels) },
  ];
  // A browser gives a second file of one name another, and the command would then read the first.
  const name = `corrections-${shortHash(JSON.stringify(examples))}.csv`;
  saveCsv(name, columns, [...examples.keys()]);

  const also = earlier.length ? ` and ${counted(earlier.length, "earlier example")}` : "";
  const saved = `${name} has ${counted(corrections.length, "reviewed text")}${also}.`;
  const run = rerun.texts_file ? `Save ${rerun.texts_file} beside it, and run` : "Run";
  byId("saved-summary").textContent = `${saved} ${run} this in the folder where it was saved:`;
  showCommand(rerun.before_file + name + rerun.after_file);
}

/** @param {string} text */
function shortHash(text) {
  let hash = 0;
  for (let position = 0; position < text.length; position++) {
    hash = (31 * hash + text.charCodeAt(position)) % HASH_PRIME;
  }
  return hash.toString(16).padStart(6, "0");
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

// Saving the corrections as a table that classify takes as its examples.

import { saveCsv } from "./csv.js";
import { byId, byIdAs, onClick } from "./dom.js";
import { asCompared } from "./sorting.js";
import { counted } from "./wording.js";

/** @import { CsvColumn } from "./csv.js" */
/** @import { Decisions } from "./decisions.js" */

/**
 * @param {MapContent} content
 * @param {Review} review
 * @param {Decisions} decisions
 */
export function startSaving(content, review, decisions) {
  const { command, examples_file: examplesFile, texts_file: textsFile } = review.rerun;
  const dialog = byIdAs("saved", HTMLDialogElement);
  byId("command").textContent = command;
  byId("saved-advice").textContent =
    `Or give the file to your assistant: it goes in examples_path, with label_field "label" and ` +
    `examples_field "text". If the browser gave it another name than ${examplesFile}, use that.`;
  onClick("save-corrections", () => {
    byId("saved-summary").textContent = saveCorrections(content, review, decisions.verdicts);
    dialog.showModal();
  });
  onClick("saved-close", () => dialog.close());
  onClick("copy-command", () => copyCommand(command));
  if (textsFile) {
    const texts = content.listing.texts;
    byId("save-texts").hidden = false;
    byId("save-texts").textContent = `Save ${textsFile}`;
    onClick("save-texts", () => saveCsv(textsFile, [{ name: "text", cell: (row) => texts[row] }], [...texts.keys()]));
  }
}

/**
 * Returns what to tell the person.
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
  saveCsv(rerun.examples_file, columns, [...examples.keys()]);

  const also = earlier.length ? ` and ${counted(earlier.length, "earlier example")}` : "";
  const texts = rerun.texts_file ? `Save ${rerun.texts_file} beside it, and run` : "Run";
  const saved = `${rerun.examples_file} has ${counted(corrections.length, "reviewed text")}${also}.`;
  return `${saved} ${texts} this in the folder where it was saved:`;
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

/** @param {string} command */
async function copyCommand(command) {
  getSelection()?.selectAllChildren(byId("command"));
  try {
    await navigator.clipboard.writeText(command);
    byId("copy-command").textContent = "Copied";
  } catch {
    byId("copy-command").textContent = "Press Ctrl+C to copy";
  }
}

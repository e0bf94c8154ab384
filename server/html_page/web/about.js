// The head and the foot of every page: what was read, when, with which model, and the answer's notes.

import { byId, element, onClick, usersText } from "./dom.js";
import { counted, fileName, withCommas } from "./wording.js";

const TITLES = {
  groups: "Groups in",
  labels: "Labels of",
  matches: "Matches for",
  duplicates: "Duplicates in",
  entities: "Duplicates in",
  changes: "Changes in",
};
const NAMED_SOURCES = 3;

/**
 * @param {About} about
 * @param {MapContent | PairContent} content
 */
export function showAbout(about, content) {
  const subject = subjectOf(about, content);
  const sought = "review" in content && content.review?.subject;
  const title = sought ? `“${sought}” in` : TITLES[content.kind];
  document.title = `${title} ${subject}`;
  byId("title").replaceChildren(`${title} `, usersText("", subject));
  if (about.where) {
    byId("scope").append("Only the rows where ", element("code", "", about.where));
  }
  byId("origin").append(...originOf(about));
  showSources(about);
  showNotes(about);
  startScheme();
}

/** @param {string} text */
export function showWarning(text) {
  const warning = element("p", "warning", text);
  warning.role = "alert";
  byId("warnings").append(warning);
}

/**
 * Add one figure to the row at the top.
 * @param {string} value
 * @param {string} meaning
 */
export function showFigure(value, meaning, className = "") {
  const parts = [element("strong", "big", value), element("span", "quiet", meaning)];
  byId("figures").append(element("p", `figure ${className}`, ...parts));
}

/**
 * @param {About} about
 * @param {MapContent | PairContent} content
 */
function subjectOf(about, content) {
  const hasSecondList = content.kind === "matches" || content.kind === "changes";
  const mostSources = hasSecondList ? 2 : 1;
  const isInline = content.kind === "matches" && content.left.paths.length === 0;
  if (about.source_count === 0 || isInline || about.sources[0].path === "-") {
    return counted(content.total, "text");
  }
  if (about.source_count <= mostSources) {
    return fileName(about.sources[0].path);
  }
  return counted(about.source_count, "file");
}

/** @param {About} about */
function originOf(about) {
  /** @type {(Node | string)[]} */
  const parts = ["Read "];
  for (const [position, source] of about.sources.slice(0, NAMED_SOURCES).entries()) {
    if (position > 0) {
      parts.push(", ");
    }
    parts.push(
      usersText(
        "",
        fileName(
          source.path,
          about.sources.map(({ path }) => path),
        ),
      ),
    );
  }
  if (about.source_count > NAMED_SOURCES) {
    parts.push(` and ${withCommas(about.source_count - NAMED_SOURCES)} more`);
  }
  if (about.source_count === 0) {
    parts.push("the texts of the call");
  }
  const day = new Date(`${about.date}T12:00`).toLocaleDateString("en-GB", { dateStyle: "long" });
  const model = about.model ? `Model: ${about.model}` : "No model was needed";
  return [...parts, ` on ${day} · ${model}`];
}

/** @param {About} about */
function showSources(about) {
  const list = byId("sources");
  for (const { path, modified } of about.sources) {
    const change = modified ? `, last changed ${modified.replace("T", " ")}` : "";
    list.append(element("li", "", usersText("", path), change));
  }
  const unlisted = about.source_count - about.sources.length;
  if (unlisted > 0) {
    list.append(element("li", "", `and ${withCommas(unlisted)} more`));
  }
  if (about.source_count === 0) {
    list.append(element("li", "", "Texts that were in no file"));
  }
}

/** @param {About} about */
function showNotes(about) {
  if (!about.complete) {
    showWarning("This result is incomplete, and so are its counts. Ask again later for all of it.");
  }
  byId("notes").append(...about.notes.map((note) => element("li", "", note)));
}

/** Light or dark follows the system, until the person switches it. */
function startScheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const followSystem = () => {
    root.dataset.scheme = system.matches ? "dark" : "light";
  };
  followSystem();
  system.addEventListener("change", followSystem);
  onClick("scheme", () => {
    root.dataset.scheme = root.dataset.scheme === "dark" ? "light" : "dark";
  });
}

// Where the page starts.

import { showAbout } from "./about.js";
import { byId } from "./dom.js";
import { startMapPage } from "./map-page.js";
import { Memory } from "./memory.js";
import { startPairPage } from "./pair-page.js";
import { shortHash } from "./wording.js";

/** @param {PageData} data */
function start({ identity, about, content }) {
  showAbout(about, content);
  const memory = new Memory(identity);
  if ("pairs" in content) {
    // Rejections belong to the files, so that the page of another run on them has them too.
    const paths = about.sources.map(({ path }) => path).join("\n");
    const isOfFiles = paths !== "" && paths !== "-";
    startPairPage(content, memory, isOfFiles ? new Memory(`${content.kind}-${shortHash(paths)}`) : memory);
  } else {
    startMapPage(content, memory);
  }
}

start(JSON.parse(byId("data").textContent));

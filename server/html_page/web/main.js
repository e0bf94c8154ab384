// Where the page starts.

import { showAbout } from "./about.js";
import { byId } from "./dom.js";
import { startMapPage } from "./map-page.js";
import { Memory } from "./memory.js";
import { startPairPage } from "./pair-page.js";

/** @param {PageData} data */
function start({ identity, about, content }) {
  showAbout(about, content);
  const memory = new Memory(identity);
  if ("pairs" in content) {
    startPairPage(content, memory);
  } else {
    startMapPage(content, memory);
  }
}

start(JSON.parse(byId("data").textContent));

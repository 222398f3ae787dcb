// Follows ganrecipe's state, and hands it to the parts of the page.

import { showChildren } from "./children.js";
import { showFilm, stopFilm } from "./film.js";
import { notify, showHeader, showStopped } from "./header.js";
import "./keys.js";
import { showPanel } from "./panel.js";
import { follow, news } from "./server.js";
import { showStage } from "./stage.js";
import { showStrip } from "./strip.js";
import { takeView } from "./view.js";

// Copy is not among these, so that changes which were not kept can still be rescued.
const NEEDS_GANRECIPE = document.querySelectorAll(
  "#actions, #film, #brood, #strip, #controls > *, #pin, #restore",
);
const PARTS = [takeView, showHeader, showStage, showFilm, showChildren, showStrip, showPanel];

news.addEventListener("state", ({ detail: state }) => {
  for (const part of NEEDS_GANRECIPE) part.inert = false;
  for (const show of PARTS) show(state);
});
news.addEventListener("stopped", () => {
  for (const part of NEEDS_GANRECIPE) part.inert = true;
  showStopped();
  stopFilm();
});
news.addEventListener("answered", ({ detail: { path, refusal } }) => {
  if (refusal || !["view", "save", "stop_saving"].includes(path)) notify(refusal);
  showPanel();
});
follow();

// Fetches the details whenever they may have changed, and hands them to the parts of the panel.

import { showCells } from "./cells.js";
import { showChains } from "./chains.js";
import { byId } from "./common.js";
import { asked, getJson } from "./server.js";
import { sliderList } from "./sliders.js";
import { showVersion, showVersionButtons } from "./version.js";

const variables = sliderList(byId("variables"));
let state = null;
let fetched = ""; // what the details that are shown were fetched for
let isFetching = false;

export async function showPanel(now = state) {
  state = now;
  if (!state?.latest) return;
  showVersionButtons(state);
  if (isFetching || !asked.isAnswered || occasion() === fetched) return;
  const { count } = asked;
  [fetched, isFetching] = [occasion(), true];
  const details = await getJson("details");
  isFetching = false;
  if (!details) return;
  showVersion(details);
  showCells(details.latest);
  // Controls that the artist is moving are ahead of ganrecipe, and must not be pulled back.
  if (count === asked.count) showControls(details);
  byId("version").hidden = byId("controls").hidden = false;
  showPanel();
}

function occasion() {
  const { readings, latest, earlier } = state;
  return String([readings, latest.id, earlier?.id, asked.count]);
}

function showControls({ controls, latest }) {
  byId("controls").inert = !controls;
  if (!controls) return;
  byId("vars").hidden = !controls.variables.length;
  variables.show(controls.variables);
  showChains(controls.chains, latest.layers);
}

export function togglePanel() {
  byId("panel").hidden = !byId("panel").hidden;
  byId("toggle").ariaExpanded = !byId("panel").hidden;
}

byId("toggle").onclick = togglePanel;

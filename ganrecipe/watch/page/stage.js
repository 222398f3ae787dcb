// The pictures: the latest, and an earlier version beside it.

import { Camera } from "./camera.js";
import { byId, setText } from "./common.js";
import { Locator } from "./locator.js";
import { Pane } from "./pane.js";
import { look } from "./view.js";

const SETTLING = 120; // milliseconds after a move, before a mural's tiles are asked for

const stage = byId("stage");
export const panes = [new Pane(byId("latest")), new Pane(byId("earlier"))];
const [latest, earlier] = panes;
export const camera = new Camera(stage, panes, moved);
const locator = new Locator(camera, latest);
let settling;

export function showStage(state) {
  const sizes = () => String(panes.map((pane) => [pane.size, pane.state?.isMural]));
  const before = sizes();
  if (state.earlier?.id !== earlier.state?.id) earlier.sheet.clear();
  if (state.latest) latest.show(state.latest, Boolean(state.earlier));
  earlier.show(state.earlier, true);
  if (sizes() !== before) arrange();
}

/** Two wide pictures are larger one above the other. */
function arrange() {
  const [width, height] = latest.size;
  stage.classList.toggle("stacked", width / height > stage.clientWidth / stage.clientHeight);
  camera.place();
}

function moved() {
  const percent = 100 * devicePixelRatio * camera.scale;
  setText(byId("zoom"), latest.state ? `${percent.toFixed(percent < 1 ? 1 : 0)}%` : "");
  locator.draw();
  clearTimeout(settling);
  if (panes.some((pane) => pane.state?.isMural)) {
    settling = setTimeout(() => look({ window: camera.window }), SETTLING);
  }
}

latest.sheet.onPaint = () => {
  latest.draw();
  locator.draw();
};
new ResizeObserver(() => requestAnimationFrame(arrange)).observe(stage);
byId("fit").onclick = () => camera.fit();
byId("actual").onclick = () => camera.actual();
stage.focus({ focusVisible: false });

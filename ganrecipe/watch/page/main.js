// Follows the server's state, and joins the parts of the page.

import { Camera } from "./camera.js";
import { byId, clamp, get, post, setText } from "./common.js";
import { showDetails, showProblems } from "./details.js";
import { showMap } from "./map.js";
import { Pane } from "./pane.js";
import { revealVersion, showStrip } from "./strip.js";

const RETRY = 1000; // milliseconds

const latest = new Pane(byId("latest"));
const earlier = new Pane(byId("earlier"));
const camera = new Camera(byId("stage"), [latest, earlier]);
const slider = byId("frame");

let state = { versions: [], frames: 1 };
let compared = null; // the version that stands beside the latest
let described = ""; // the pictures that the details are about
let wantedFrame = null; // asked for, and not yet in the state

async function follow() {
  for (let address = "state"; ; ) {
    const next = await get(address).then((reply) => reply.json()).catch(() => null);
    if (next) {
      state = next;
      show();
    } else {
      showStatus("Stopped. Run ganrecipe watch again to carry on.", true);
      byId("progress").hidden = true;
      await new Promise((resume) => setTimeout(resume, RETRY));
    }
    address = next ? `state/after/${next.revision}` : "state";
  }
}

function show() {
  document.title = `${state.title} · ganrecipe`;
  setText(byId("title"), state.title);
  showStatus(status(), state.problems.length > 0);
  Object.assign(byId("progress"), { hidden: !state.drawing, value: state.progress });
  showProblems(state.problems);
  showFrame();
  showPictures();
}

function status() {
  const last = state.versions.at(-1);
  if (state.problems.length && last) return `Not drawn. This is still version ${last.version}.`;
  if (state.problems.length) return "Not drawn.";
  if (state.drawing) return "Drawing…";
  return last ? `Drawn in ${last.seconds.toFixed(1)} s` : "Loading…";
}

function showStatus(text, isFault) {
  setText(byId("status"), text);
  byId("status").classList.toggle("fault", isFault);
}

function showFrame() {
  if (wantedFrame === state.frame || wantedFrame >= state.frames) wantedFrame = null;
  byId("film").hidden = state.frames < 2;
  slider.max = state.frames - 1;
  slider.value = wantedFrame ?? state.frame;
  setText(byId("frame-number"), `${slider.value} / ${slider.max}`);
}

function showPictures() {
  // The last good picture stays until there is something to put in its place.
  const picture = state.drawing?.tiles.length ? state.drawing : state.versions.at(-1);
  const other = state.versions.find(({ version }) => version === compared);
  showStrip(state.versions, other?.version ?? picture?.version, (version) =>
    compare(version === compared ? null : version),
  );
  earlier.figure.hidden = !other;
  if (!picture) return;
  const isBetween = state.drawing && !state.drawing.tiles.length && latest.picture;
  if (!isBetween) latest.show(picture, other ? `${caption(picture)} · latest` : "");
  if (other) earlier.show(other, caption(other));
  camera.place();
  describe(other ? earlier : latest);
}

function caption({ version, frame }) {
  return state.frames > 1 ? `Version ${version}, frame ${frame}` : `Version ${version}`;
}

async function describe(pane) {
  const about = `${pane.picture.id} ${latest.picture.id}`;
  if (about === described) return;
  described = about;
  const [facts, newest] = await Promise.all([pane.facts, latest.facts]);
  if (about !== described || !facts || !newest) return;
  showDetails(facts, pane.picture.version, pane === latest ? null : newest);
  showMap(newest);
}

function compare(version) {
  const last = state.versions.at(-1);
  compared = version === last?.version ? null : version;
  showPictures();
  revealVersion(compared ?? last?.version);
}

function stepVersion(by) {
  const versions = state.versions.map(({ version }) => version);
  const index = versions.includes(compared) ? versions.indexOf(compared) : versions.length - 1;
  compare(versions[clamp(index + by, 0, versions.length - 1)]);
}

function askFrame(frame) {
  if (state.frames < 2) return;
  wantedFrame = (frame + state.frames) % state.frames;
  post("frame", { frame: wantedFrame });
  showFrame();
}

function toggleDetails() {
  byId("details").hidden = !byId("details").hidden;
  byId("toggle").ariaExpanded = !byId("details").hidden;
}

const KEYS = {
  "+": () => camera.zoomBy(Math.SQRT2),
  "=": () => camera.zoomBy(Math.SQRT2),
  "-": () => camera.zoomBy(Math.SQRT1_2),
  0: () => camera.fit(),
  1: () => camera.actual(),
  "[": () => stepVersion(-1),
  "]": () => stepVersion(1),
  escape: () => compare(null),
  ",": () => askFrame(slider.valueAsNumber - 1),
  ".": () => askFrame(slider.valueAsNumber + 1),
  d: toggleDetails,
};

addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
  const isBrowsers = metaKey || (ctrlKey && !altKey); // both at once are AltGr, which may type [
  if (!isBrowsers) KEYS[key.toLowerCase()]?.();
});
byId("fit").onclick = KEYS[0];
byId("actual").onclick = KEYS[1];
byId("toggle").onclick = toggleDetails;
slider.oninput = () => askFrame(slider.valueAsNumber);
byId("stage").focus({ focusVisible: false });
follow();

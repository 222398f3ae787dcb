// The keys that work anywhere on the page. Those that can write to the file need Ctrl.

import { byId } from "./common.js";
import { playOrPause, stepFrame } from "./film.js";
import { togglePanel } from "./panel.js";
import { send } from "./server.js";
import { camera } from "./stage.js";
import { compare, stepVersion } from "./strip.js";

const PLAIN = {
  "+": () => camera.zoomBy(Math.SQRT2),
  "=": () => camera.zoomBy(Math.SQRT2),
  "-": () => camera.zoomBy(Math.SQRT1_2),
  0: () => camera.fit(),
  1: () => camera.actual(),
  "[": () => stepVersion(-1),
  "]": () => stepVersion(1),
  escape: () => compare(null),
  " ": playOrPause,
  ",": () => stepFrame(-1),
  ".": () => stepFrame(1),
  d: togglePanel,
  p: () => byId("stage").focus(),
};

const WITH_CTRL = {
  s({ target }) {
    target.blur(); // which sends a value that is still being typed
    target.focus();
    send("keep");
  },
  z: ({ shiftKey }) => send(shiftKey ? "redo" : "undo"),
  y: () => send("redo"),
};

const TAKES_LETTERS = "input:not([type=range], [type=checkbox]), select";
const TAKES_SPACE = "button, summary, [type=checkbox]";

addEventListener("keydown", (event) => {
  const { target, ctrlKey, metaKey, altKey } = event;
  const key = event.key.toLowerCase();
  const hasCtrl = metaKey || (ctrlKey && !altKey); // both at once are AltGr, which may type [
  const isTaken = target.matches(TAKES_LETTERS) || (key === " " && target.matches(TAKES_SPACE));
  const action = hasCtrl ? WITH_CTRL[key] : !isTaken && PLAIN[key];
  if (!action) return;
  event.preventDefault();
  action(event);
});

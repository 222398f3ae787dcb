// The status, the buttons that keep and save, and what ganrecipe has to say about them.

import { byId, element, onPress, setText, setUsable } from "./common.js";
import { send } from "./server.js";

const FADING = 10_000; // milliseconds

let isSaving = false;
let fading;
const said = { notice: "", saving: "", problems: "[]" };

export function showHeader(state) {
  const { title, progress, problems, isChanged, latest } = state;
  document.title = `${isChanged ? "• " : ""}${title} · ganrecipe`;
  setText(byId("title"), title);
  showStatus(status(state), problems.length > 0);
  Object.assign(byId("progress"), { hidden: progress === null, value: progress ?? 0 });
  const isSound = Boolean(latest) && !problems.length;
  setUsable(byId("keep"), isChanged && isSound);
  setUsable(byId("discard"), isChanged);
  setUsable(byId("undo"), state.canUndo);
  setUsable(byId("redo"), state.canRedo);
  setUsable(byId("breed"), isSound);
  showSaving(state.saving ?? {}, isSound);
  if (isNew("notice", state.notice) && state.notice) notify(state.notice);
  if (isNew("problems", JSON.stringify(problems))) showProblems(problems);
}

export function showStopped() {
  showStatus("Stopped. Run ganrecipe watch again to carry on.", true);
  byId("progress").hidden = true;
}

/** Good news fades. Bad news stays until the next change. */
export function notify(text, isFault = true) {
  clearTimeout(fading);
  if (!isFault) fading = setTimeout(notify, FADING, "");
  setText(byId("notice"), text);
  byId("notice").classList.toggle("fault", isFault);
}

function isNew(subject, words) {
  return said[subject] !== (said[subject] = words);
}

function status({ latest, problems, isChanged }) {
  if (problems.length) {
    const picture = latest?.version ? `version ${latest.version}` : "the last picture";
    return latest ? `Not drawn. This is still ${picture}.` : "Not drawn.";
  }
  if (!latest) return "Loading…";
  const { isFinished, seconds } = latest.preview;
  const drawn = isFinished ? `Drawn in ${seconds.toFixed(1)} s` : "Drawing…";
  return isChanged ? `Not kept yet · ${drawn}` : drawn;
}

function showStatus(text, isFault) {
  setText(byId("status"), text);
  byId("status").classList.toggle("fault", isFault);
}

function showSaving({ progress, message = "", isFault = false }, isSound) {
  isSaving = progress !== undefined;
  setText(byId("save"), isSaving ? `Stop saving (${Math.round(100 * progress)}%)` : "Save picture");
  setUsable(byId("save"), isSaving || isSound);
  if (isNew("saving", message) && message) notify(message, isFault);
}

function showProblems(problems) {
  byId("problems").hidden = !problems.length;
  byId("problems").replaceChildren(...problems.map(problem));
}

function problem({ place, excerpt, message, remedy }) {
  return element(
    "div",
    {},
    element("p", {}, place && element("span", { className: "place" }, place), message),
    excerpt && element("pre", {}, excerpt),
    element("p", { className: "remedy" }, remedy),
  );
}

for (const name of ["keep", "discard", "undo", "redo"]) onPress(byId(name), () => send(name));
onPress(byId("save"), () => {
  said.saving = ""; // so that the same words are said again
  send(isSaving ? "stop_saving" : "save");
});

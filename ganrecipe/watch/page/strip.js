// The strip of versions, newest first, and the choice of one to compare with the latest picture.

import { byId, clamp, element, List } from "./common.js";
import { look, view } from "./view.js";

const strip = byId("strip");
const list = new List(strip, ({ number }) => number, thumbnail);
let state = { versions: [] };

export function showStrip(now) {
  state = now;
  list.show(state.versions.toReversed());
}

/** The latest picture is not compared with itself. */
export function compare(number) {
  if (strip.inert) return;
  look({ compared: number === state.latest?.version ? null : number });
}

export function stepVersion(by) {
  const numbers = state.versions.map(({ number }) => number);
  if (state.latest?.version === null) numbers.push(null); // a draft comes after them all
  const last = numbers.length - 1;
  const index = numbers.includes(view.compared) ? numbers.indexOf(view.compared) : last;
  if (last >= 0) compare(numbers[clamp(index + by, 0, last)]);
}

function thumbnail({ number, started }) {
  const node = element(
    "button",
    { title: new Date(1000 * started).toLocaleTimeString() },
    element("img", { alt: "Version", src: `thumbnails/${number}` }),
    number,
  );
  node.onclick = () => compare(number === view.compared ? null : number);
  const update = ({ isPinned }) => {
    const isShown = number === (state.earlier ?? state.latest)?.version;
    if (isShown && node.ariaPressed === "false") node.scrollIntoView({ block: "nearest" });
    node.ariaPressed = isShown;
    node.classList.toggle("pinned", isPinned);
  };
  return { node, update };
}

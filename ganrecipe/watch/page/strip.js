// The strip of versions, newest first.

import { byId, element } from "./common.js";

const buttons = new Map(); // by version; they are kept, so that none loses the focus

export function showStrip(pictures, chosen, choose) {
  for (const [version, button] of buttons) {
    if (pictures.some((picture) => picture.version === version)) continue;
    button.remove();
    buttons.delete(version);
  }
  for (const { id, version, started } of pictures) {
    if (!buttons.has(version)) add(version, choose);
    const button = buttons.get(version);
    const address = `pictures/${id}/thumbnail`;
    if (button.firstChild.getAttribute("src") !== address) button.firstChild.src = address;
    button.title = new Date(1000 * started).toLocaleTimeString();
    button.ariaPressed = version === chosen;
  }
}

export function revealVersion(version) {
  buttons.get(version)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function add(version, choose) {
  const properties = { ariaLabel: `Version ${version}`, onclick: () => choose(version) };
  buttons.set(version, element("button", properties, element("img", { alt: "" }), version));
  byId("strip").prepend(buttons.get(version));
}

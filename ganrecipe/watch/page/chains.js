// Each chain of hacks: its switch, its layer, and its sliders.

import { byId, element, List, setText } from "./common.js";
import { gestureOf, send } from "./server.js";
import { sliderList } from "./sliders.js";

const list = new List(byId("chains"), ({ name }) => name, chain);

/** `bounds` are the model's first and last layers. */
export function showChains(chains, bounds) {
  byId("hacks").hidden = !chains.length;
  list.show(chains.map((each) => ({ ...each, bounds })));
}

function chain({ name, hacks }) {
  const title = hacks.join(", ");
  const isOn = element("input", { type: "checkbox" });
  const layer = element("input", { type: "range", ariaLabel: `Layer of ${title}` });
  const number = element("span", { className: "value" });
  const row = element("div", { className: "row" }, element("span", {}, "layer"), layer, number);
  const rows = element("fieldset", {});
  const sliders = sliderList(rows);
  const gesture = gestureOf(layer);
  let more = 0; // layers in its range, after the first

  const say = (first) => setText(number, more ? `${first}..${first + more}` : `${first}`);
  isOn.onchange = () => send("switch", { chain: name, on: isOn.checked });
  layer.oninput = () => {
    say(layer.valueAsNumber);
    send("move", { chain: name, layer: layer.valueAsNumber, gesture: gesture() });
  };

  const update = (now) => {
    const [first, last] = now.layers ?? [0, 0];
    more = last - first;
    Object.assign(layer, { min: now.bounds[0], max: now.bounds[1] - more, value: first });
    layer.disabled = !now.layers || !now.isOn;
    say(first);
    if (!now.layers) setText(number, (number.title = now.key));
    isOn.checked = now.isOn;
    rows.disabled = !now.isOn;
    sliders.show(now.controls);
  };
  const heading = element("label", {}, isOn, title);
  return { node: element("div", { className: "chain" }, heading, row, rows), update };
}

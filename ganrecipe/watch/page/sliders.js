// The control for one variable, or one parameter of a hack.

import { element, List, setText } from "./common.js";
import { gestureOf, send } from "./server.js";

export const sliderList = (parent) => new List(parent, ({ name, kind }) => `${kind} ${name}`, row);

function row({ name, label, kind }) {
  const node = element("div", { className: "row" }, element("span", {}, label));
  const gesture = gestureOf(node);
  const ask = (value) => send("slide", { name, value, gesture: gesture() });
  const { inputs, update } = KINDS[kind](ask);
  for (const input of inputs) input.ariaLabel = label;
  node.append(...inputs);
  return { node, update };
}

const KINDS = {
  number(ask) {
    const slider = element("input", { type: "range" });
    const box = element("input", { type: "number", step: "any" });
    let isHeld = false;
    slider.onpointerdown = () => (isHeld = true);
    slider.onpointerup = slider.onpointercancel = () => (isHeld = false);
    slider.oninput = () => ask((box.valueAsNumber = slider.valueAsNumber));
    box.onchange = () => box.value && ask(box.valueAsNumber);
    const update = ({ value, least, most, step }) => {
      if (isHeld) return;
      // Its ends stay while they hold the value, so that the thumb does not jump after a drag.
      const isWithin = slider.max && Number(slider.min) < value && value < Number(slider.max);
      if (!isWithin) Object.assign(slider, { min: least, max: most, step });
      slider.value = box.value = value;
    };
    return { inputs: [slider, box], update };
  },

  choice(ask) {
    const menu = element("select", { className: "wide" });
    const update = ({ value, choices }) => {
      const options = choices.map((choice) => new Option(choice));
      if (menu.textContent !== choices.join("")) menu.replaceChildren(...options);
      menu.selectedIndex = choices.indexOf(value);
      menu.onchange = () => ask(choices[menu.selectedIndex]);
    };
    return { inputs: [menu], update };
  },

  text(ask) {
    const box = element("input", { className: "wide", spellcheck: false });
    box.onchange = () => ask(box.value);
    return { inputs: [box], update: ({ value }) => (box.value = value) };
  },

  computed() {
    const code = element("code", { className: "wide" });
    return { inputs: [code], update: ({ value }) => setText(code, (code.title = value)) };
  },
};

// A mural's outline, on which its proof crops are moved.

import { ARROWS, byId, clamp, element, post } from "./common.js";

const TALLEST = 220; // CSS pixels
const map = byId("map");
let spots = []; // each crop's centre, in fractions of the mural
let strides = []; // a crop's width and height, likewise
let chosen = 0;

export function showMap({ size, proofs }) {
  byId("mural").hidden = !proofs.length;
  if (!proofs.length) return;
  map.style.aspectRatio = size.join("/");
  map.style.maxWidth = `${(TALLEST * size[0]) / size[1]}px`;
  strides = size.map((side, axis) => proofs[0].region[axis + 2] / side);
  const centre = ({ region }) => size.map((side, axis) => region[axis] / side + strides[axis] / 2);
  spots = proofs.map(centre);
  if (!map.children.length) map.append(...proofs.map((_, index) => marker(index)));
  place();
}

function marker(index) {
  const choose = () => {
    chosen = index;
    place();
  };
  const properties = { ariaLabel: `Proof ${index + 1}`, onclick: choose, onkeydown: nudge };
  return element("button", properties, index + 1);
}

function place() {
  spots.forEach(([x, y], index) => {
    Object.assign(map.children[index].style, { left: `${100 * x}%`, top: `${100 * y}%` });
    map.children[index].ariaPressed = index === chosen;
  });
}

function move(to) {
  const [x, y] = (spots[chosen] = to.map((fraction) => clamp(fraction, 0, 1)));
  post("proof", { index: chosen, x, y });
  place();
}

function nudge(event) {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  chosen = [...map.children].indexOf(event.target);
  move(spots[chosen].map((fraction, axis) => fraction + ARROWS[event.key][axis] * strides[axis]));
}

map.addEventListener("click", ({ target, offsetX, offsetY }) => {
  if (target === map) move([offsetX / map.clientWidth, offsetY / map.clientHeight]);
});

// A small map of a mural, which shows the part that is in sight and where the pointer is.

import { byId, setText } from "./common.js";

const WIDEST = 160; // CSS pixels
const TALLEST = 100;
const USUAL_DPI = 300;
const INCH = 25.4; // millimetres

export class Locator {
  constructor(camera, pane) {
    Object.assign(this, { camera, pane, map: byId("map") });
    byId("stage").addEventListener("pointermove", (event) => this.#say(event));
    byId("stage").addEventListener("pointerleave", () => this.#say());
    this.map.onpointerdown = this.map.onpointermove = (event) => this.#press(event);
  }

  draw() {
    const { camera, pane, map } = this;
    byId("locator").hidden = !pane.state?.isMural;
    map.hidden = camera.isFitted;
    if (!pane.state?.isMural) return;
    const scale = Math.min(WIDEST / pane.size[0], TALLEST / pane.size[1]);
    const [width, height] = pane.size.map((side) => Math.ceil(side * scale));
    const canvas = Object.assign(map.firstElementChild, { width, height });
    if (pane.sheet.canvas.width) {
      canvas.getContext("2d").drawImage(pane.sheet.canvas, 0, 0, width, height);
    }
    const [left, top, right, bottom] = camera.window;
    const inset = [top, 1 - right, 1 - bottom, left].map((fraction) => `${100 * fraction}%`);
    map.lastElementChild.style.inset = inset.join(" ");
    this.#say();
  }

  #say(event) {
    const { size, state } = this.pane;
    const isWithin = (spot) => spot.every((fraction) => 0 <= fraction && fraction < 1);
    const spot = [this.camera.spot(event)].find(isWithin) ?? this.camera.spot();
    const pixels = spot.map((fraction, axis) => Math.floor(fraction * size[axis]));
    const pitch = INCH / (state?.dpi ?? USUAL_DPI);
    const lengths = pixels.map((length) => (length * pitch).toFixed(1));
    const assumed = state?.dpi ? "" : ` at ${USUAL_DPI} dpi`;
    setText(byId("coordinates"), `${pixels.join(", ")} px\n${lengths.join(", ")} mm${assumed}`);
  }

  #press({ buttons, pointerId, clientX, clientY }) {
    if (buttons !== 1) return;
    this.map.setPointerCapture(pointerId);
    const box = this.map.getBoundingClientRect();
    this.camera.moveTo([(clientX - box.x) / box.width, (clientY - box.y) / box.height]);
  }
}

// Pan and zoom, which the panes share so that they show the same place.

import { ARROWS, byId, clamp } from "./common.js";

const MARGIN = 20; // CSS pixels about a fitted picture
const STEP = 60; // CSS pixels for an arrow key
const CLOSEST = 32; // CSS pixels to a pixel

export class Camera {
  /** The first pane leads: scales are those of its picture. */
  constructor(stage, panes) {
    this.panes = panes;
    this.fit();
    new ResizeObserver(() => this.place()).observe(panes[0].figure);
    stage.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    stage.addEventListener("dblclick", () => (this.zoom === 1 ? this.actual() : this.fit()));
    stage.addEventListener("pointerdown", (event) => this.#drag(stage, event));
    stage.addEventListener("keydown", ({ key }) => {
      if (key in ARROWS) this.pan(-STEP * ARROWS[key][0], -STEP * ARROWS[key][1]);
    });
  }

  fit() {
    this.zoom = 1; // times the scale that fits
    this.centre = [0.5, 0.5]; // in fractions of the picture
    this.place();
  }

  actual() {
    this.zoomBy(1 / devicePixelRatio / this.#scale(this.panes[0]));
  }

  /** The point that is [x, y] CSS pixels from the pane's middle stays where it is. */
  zoomBy(factor, [x, y] = [0, 0]) {
    const fitted = this.#scale(this.panes[0]) / this.zoom;
    this.#shift(-x, -y);
    this.zoom = clamp(this.zoom * factor, Math.min(0.5, 0.25 / fitted), CLOSEST / fitted);
    this.pan(x, y);
  }

  pan(x, y) {
    this.#shift(x, y);
    this.centre = this.centre.map((fraction) => clamp(fraction, 0, 1));
    this.place();
  }

  place() {
    for (const pane of this.panes.filter((pane) => pane.picture)) {
      const scale = this.#scale(pane);
      const [width, height] = pane.picture.size.map((side) => side * scale);
      Object.assign(pane.sheet.style, {
        width: `${width}px`,
        height: `${height}px`,
        left: `${Math.round(pane.figure.clientWidth / 2 - this.centre[0] * width)}px`,
        top: `${Math.round(pane.figure.clientHeight / 2 - this.centre[1] * height)}px`,
      });
      pane.sheet.classList.toggle("magnified", scale * devicePixelRatio >= 2);
    }
    const percent = Math.round(100 * devicePixelRatio * this.#scale(this.panes[0]));
    byId("zoom").textContent = this.panes[0].picture ? `${percent}%` : "";
  }

  #scale({ figure, picture }) {
    const [width, height] = picture?.size ?? [1, 1];
    const room = (side) => Math.max(1, side - 2 * MARGIN);
    const fitted = Math.min(room(figure.clientWidth) / width, room(figure.clientHeight) / height);
    return this.zoom * fitted;
  }

  #shift(...by) {
    const [lead] = this.panes;
    if (!lead.picture) return;
    const extent = lead.picture.size.map((side) => side * this.#scale(lead));
    this.centre = this.centre.map((fraction, axis) => fraction - by[axis] / extent[axis]);
  }

  #wheel(event) {
    event.preventDefault();
    const box = (event.target.closest("figure") ?? event.target).getBoundingClientRect();
    const at = [event.clientX - box.x - box.width / 2, event.clientY - box.y - box.height / 2];
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.zoomBy(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), at); // a pinch comes with Ctrl
  }

  #drag(stage, last) {
    if (last.button || !last.isPrimary) return;
    stage.setPointerCapture(last.pointerId);
    stage.onpointermove = (event) => {
      if (!event.isPrimary) return;
      this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    };
    stage.onpointerup = stage.onpointercancel = () => (stage.onpointermove = null);
  }
}

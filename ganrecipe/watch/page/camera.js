// Pan and zoom, which the panes share so that they show the same place.

import { ARROWS, clamp } from "./common.js";

const MARGIN = 16; // CSS pixels about a fitted picture
const STEP = 60; // CSS pixels for an arrow key
const STRIDE = 8; // steps, with Shift
const CLOSEST = 32; // CSS pixels to a pixel

export class Camera {
  #chosen = null; // CSS pixels to a pixel, unless the picture is fitted
  #centre = [0.5, 0.5]; // in fractions of the picture

  /** The first pane leads: scales are those of its picture. */
  constructor(stage, panes, onMove) {
    Object.assign(this, { panes, lead: panes[0], onMove });
    const observer = new ResizeObserver(() => this.place());
    for (const pane of panes) observer.observe(pane.figure);
    stage.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    stage.addEventListener("dblclick", (event) => this.#zoomInOrOut(this.#offset(event)));
    stage.addEventListener("pointerdown", (event) => this.#drag(stage, event));
    stage.addEventListener("keydown", ({ key, shiftKey }) => {
      const step = STEP * (shiftKey ? STRIDE : 1);
      if (key in ARROWS) this.pan(-step * ARROWS[key][0], -step * ARROWS[key][1]);
    });
  }

  get scale() {
    return this.#chosen ?? this.#fitted(this.lead);
  }

  get isFitted() {
    return this.#chosen === null;
  }

  /** The left, top, right and bottom of what is in sight, in fractions of the picture. */
  get window() {
    const { clientWidth, clientHeight } = this.lead.figure;
    const corners = [-0.5, 0.5].map((side) => this.#at([side * clientWidth, side * clientHeight]));
    return corners.flat().map((fraction) => clamp(fraction, 0, 1));
  }

  /** In fractions of the picture: what is under the pointer, or without one in the middle. */
  spot(event) {
    return this.#at(event ? this.#offset(event) : [0, 0]);
  }

  fit() {
    this.#chosen = null;
    this.moveTo([0.5, 0.5]);
  }

  actual() {
    this.zoomBy(1 / devicePixelRatio / this.scale);
  }

  /** The point that is [x, y] CSS pixels from the pane's middle stays where it is. */
  zoomBy(factor, [x, y] = [0, 0]) {
    const least = Math.min(this.#fitted(this.lead) / 2, 0.25);
    this.#centre = this.#at([x, y]);
    this.#chosen = clamp(this.scale * factor, least, CLOSEST);
    this.pan(x, y);
  }

  pan(x, y) {
    this.moveTo(this.#at([-x, -y]));
  }

  moveTo(centre) {
    this.#centre = centre.map((fraction) => clamp(fraction, 0, 1));
    this.place();
  }

  place() {
    const zoom = this.scale / this.#fitted(this.lead);
    for (const pane of this.panes) {
      const isAlike = String(pane.size) === String(this.lead.size);
      pane.place(this.#centre, isAlike ? this.scale : zoom * this.#fitted(pane));
    }
    this.onMove();
  }

  #fitted({ figure, size: [width, height] }) {
    const room = (side) => Math.max(1, side - 2 * MARGIN);
    return Math.min(room(figure.clientWidth) / width, room(figure.clientHeight) / height);
  }

  #at(offset) {
    const extent = this.lead.size.map((side) => side * this.scale);
    return this.#centre.map((fraction, axis) => fraction + offset[axis] / extent[axis]);
  }

  /** From the middle of the pane that the pointer is in. */
  #offset({ clientX, clientY }) {
    const figure = document.elementFromPoint(clientX, clientY)?.closest("figure");
    const box = (figure ?? this.lead.figure).getBoundingClientRect();
    return [clientX - box.x - box.width / 2, clientY - box.y - box.height / 2];
  }

  /** A small picture is past its actual size already when it is fitted. */
  #zoomInOrOut(offset) {
    const close = Math.max(1 / devicePixelRatio, 2 * this.#fitted(this.lead));
    if (this.scale < 0.99 * close) this.zoomBy(close / this.scale, offset);
    else this.fit();
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    const factor = Math.exp(-pixels / (event.ctrlKey ? 100 : 400)); // a pinch comes with Ctrl
    this.zoomBy(factor, this.#offset(event));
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

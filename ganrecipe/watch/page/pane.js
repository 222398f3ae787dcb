// One version on the stage: its picture, a mural's tiles over that, or a frame that is playing.

import { resize, setText } from "./common.js";
import { Sheet } from "./sheet.js";
import { view } from "./view.js";

const MOST_TILES = 150; // that are kept

export class Pane {
  state = null; // as ganrecipe describes it
  sheet = new Sheet(() => this.draw());
  #tiles = new Map(); // sheets by name, the latest last
  #passing = null; // a frame of the reel, which stands in for the picture
  #placement = { centre: [0.5, 0.5], scale: 1 };
  #names = ""; // of what is shown
  #isPlaying = false;
  #isDue = false;

  constructor(figure) {
    Object.assign(this, { figure, canvas: figure.querySelector("canvas") });
  }

  get size() {
    return this.state?.size ?? [1, 1];
  }

  /** Whether the picture that ganrecipe describes is all here. */
  get isPainted() {
    return this.sheet.name !== null && this.sheet.name === this.state?.preview?.name;
  }

  show(state, isCompared) {
    Object.assign(this, { state, isCompared });
    this.figure.hidden = !state;
    if (state?.preview) this.sheet.show(state.preview);
    else this.sheet.clear();
    const { version, frame, fault, reel, tiles = [] } = state ?? {};
    for (const tile of tiles) this.#tile(tile.name).show(tile);
    const names = [isCompared, version, frame, fault, reel?.name, this.isPainted];
    names.push(tiles.map(({ name }) => name));
    if (this.#names !== String(names)) this.draw(); // most news is only of progress
    this.#names = String(names);
  }

  playsOn(isPlaying) {
    this.#isPlaying = isPlaying;
    this.draw();
  }

  /** Show a frame of the reel, until the film is paused and the true picture is here. */
  pass(passing) {
    this.#passing?.bitmap.close();
    this.#passing = passing;
    this.draw();
  }

  place(centre, scale) {
    this.#placement = { centre, scale };
    this.#draw(); // now, or the canvas would be seen stretched
  }

  draw() {
    if (!this.#isDue) requestAnimationFrame(() => this.#draw());
    this.#isDue = true;
  }

  #tile(name) {
    const sheet = this.#tiles.get(name) ?? new Sheet(() => this.draw());
    this.#tiles.delete(name);
    this.#tiles.set(name, sheet);
    if (this.#tiles.size > MOST_TILES) this.#tiles.delete(this.#tiles.keys().next().value);
    return sheet;
  }

  #draw() {
    this.#isDue = false;
    const { canvas, figure, state } = this;
    const [width, height] = [figure.clientWidth, figure.clientHeight].map(inDevicePixels);
    resize(canvas, width, height);
    canvas.getContext("2d").clearRect(0, 0, width, height);
    if (!state) return;
    if (this.#passing && this.#isOvertaken(this.#passing)) this.pass(null);
    const passing = this.#passing;
    const tiles = passing || !this.isPainted ? [] : state.tiles;
    this.#put(passing?.bitmap ?? this.sheet.canvas, [0, 0, ...this.size]);
    for (const { name, bounds } of tiles) this.#put(this.#tiles.get(name).canvas, bounds);
    const here = tiles.filter(({ name }) => this.#tiles.get(name).name).length;
    const frame = passing?.frame ?? state.frame;
    setText(figure.querySelector("figcaption"), this.#caption(frame, here, tiles.length));
    Object.assign(figure.dataset, { frame, picture: passing ? "" : (this.sheet.name ?? "") });
  }

  #isOvertaken({ reel }) {
    if (reel !== this.state.reel?.name) return true;
    const wanted = Math.min(view.frame, this.state.film.frames - 1);
    return !this.#isPlaying && this.state.frame === wanted && this.isPainted;
  }

  /** On whole pixels of the screen, so that tiles leave no gaps and 1:1 is exact. */
  #put(source, [x, y, width, height]) {
    if (!source.width) return;
    const scale = this.#placement.scale * devicePixelRatio;
    const origin = [this.canvas.width, this.canvas.height].map((side, axis) =>
      Math.round(side / 2 - this.#placement.centre[axis] * this.size[axis] * scale),
    );
    const [left, right] = [x, x + width].map((edge) => origin[0] + Math.round(edge * scale));
    const [top, bottom] = [y, y + height].map((edge) => origin[1] + Math.round(edge * scale));
    const context = this.canvas.getContext("2d");
    context.imageSmoothingEnabled = scale < 2 || source.width < width;
    context.imageSmoothingQuality = right - left < source.width ? "medium" : "low";
    context.drawImage(source, left, top, right - left, bottom - top);
  }

  #caption(frame, tilesHere, tiles) {
    const { version, film, isMural, fault } = this.state;
    const name = version ? `Version ${version}` : "Not kept yet";
    const truth = tilesHere < tiles ? `True pixels: ${tilesHere} of ${tiles} tiles` : "True pixels";
    return [
      this.isCompared && (film ? `${name}, frame ${frame}` : name),
      fault || (isMural && (tiles ? truth : "Approximate overview. Zoom in for true pixels.")),
    ]
      .filter(Boolean)
      .join(" · ");
  }
}

const inDevicePixels = (length) => Math.round(length * devicePixelRatio);

// One picture on the stage, painted tile by tile over the one before it.

import { element, get, setText } from "./common.js";

export class Pane {
  constructor(figure) {
    this.figure = figure;
    this.sheet = figure.querySelector(".sheet");
    this.canvas = figure.querySelector("canvas");
    this.picture = null;
    this.facts = null; // a promise
  }

  show(picture, caption) {
    setText(this.figure.querySelector("figcaption"), caption);
    if (picture.id !== this.picture?.id) this.#begin(picture);
    for (; this.asked < picture.tiles.length; this.asked++) this.#paint(picture, this.asked);
  }

  #begin(picture) {
    const [width, height] = picture.size;
    if (width !== this.canvas.width || height !== this.canvas.height) {
      Object.assign(this.canvas, { width, height });
    }
    this.picture = picture;
    this.asked = 0;
    this.painted = 0;
    Object.assign(this.figure.dataset, { picture: picture.id, painted: 0 });
    this.facts = get(`pictures/${picture.id}/facts`).then((reply) => reply.json(), () => null);
    this.facts.then((facts) => facts && this.#isOn(picture) && this.#label(facts.proofs));
  }

  #isOn(picture) {
    return picture.id === this.picture.id;
  }

  async #paint(picture, index) {
    // A picture that was cancelled is gone from the server, and another is on its way.
    const reply = await get(`pictures/${picture.id}/${index}`).catch(() => null);
    const tile = reply && (await createImageBitmap(await reply.blob()));
    if (tile && this.#isOn(picture)) {
      this.canvas.getContext("2d").drawImage(tile, ...picture.tiles[index]);
      this.figure.dataset.painted = ++this.painted;
    }
    tile?.close();
  }

  #label(proofs) {
    const labels = proofs.map(({ region: [x, y], at: [left, top] }, index) => {
      const label = element("span", {}, `${index + 1} · ${x}, ${y}`);
      label.style.left = `${(100 * left) / this.canvas.width}%`;
      label.style.top = `${(100 * top) / this.canvas.height}%`;
      return label;
    });
    this.sheet.replaceChildren(this.canvas, ...labels);
  }
}

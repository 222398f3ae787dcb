// A copy of one preview, which is painted block by block over the one before it.

import { element, resize } from "./common.js";
import { get } from "./server.js";

export class Sheet {
  name = null; // of the preview that has been painted in full
  #wanted = { turn: 0 };
  #turn = 0; // of the latest preview that has any block here

  constructor(onPaint, canvas = element("canvas", { width: 0, height: 0 })) {
    Object.assign(this, { onPaint, canvas });
  }

  show(preview) {
    if (preview.name !== this.#wanted.preview?.name) {
      this.#wanted = { turn: this.#wanted.turn + 1, asked: 0, painted: 0 };
    }
    const wanted = Object.assign(this.#wanted, { preview });
    for (; wanted.asked < preview.blocks.length; wanted.asked++) this.#paint(wanted, wanted.asked);
    this.#note(wanted);
  }

  /** Blocks that are still on their way are dropped too. */
  clear() {
    this.#wanted = { turn: (this.#turn = this.#wanted.turn + 1) };
    this.canvas.width = 0;
    this.name = null;
  }

  async #paint(wanted, index) {
    const { name, blocks, bounds } = wanted.preview;
    const block = await get(`pictures/${name}/${index}`)
      .then(async (reply) => createImageBitmap(await reply.blob()))
      .catch(() => null); // it has been let go of, or ganrecipe has stopped
    if (block && wanted.turn >= this.#turn) {
      resize(this.canvas, ...bounds.slice(2));
      this.canvas.getContext("2d").drawImage(block, ...blocks[index]);
      this.#turn = wanted.turn;
      wanted.painted++;
      this.#note(wanted);
      this.onPaint();
    }
    block?.close();
  }

  #note({ turn, painted, preview: { name, blocks, isFinished } }) {
    if (turn === this.#turn) this.name = isFinished && painted === blocks.length ? name : null;
  }
}

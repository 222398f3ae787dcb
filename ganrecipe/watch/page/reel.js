// The frames of an animation that have been drawn ahead.

import { get } from "./server.js";

const AHEAD = 6; // frames that are fetched before they are due

export class Reel {
  #files = new Map(); // promises, by frame

  constructor(name, length) {
    Object.assign(this, { name, length, ready: "" }); // a bit for each frame, in hexadecimal
  }

  /** A film that is shorter than the one beside it stays at its last frame. */
  within(frame) {
    return Math.min(frame, this.length - 1);
  }

  has(frame) {
    return Boolean(parseInt(this.ready[frame >> 2], 16) & (8 >> (frame & 3)));
  }

  bitmap(frame) {
    for (let later = frame + 1; later <= frame + AHEAD; later++) {
      if (this.has(later % this.length)) this.#file(later % this.length);
    }
    return this.#file(frame).then((file) => file && createImageBitmap(file));
  }

  #file(frame) {
    if (!this.#files.has(frame)) {
      const file = get(`pictures/${this.name}/${frame}`).then((reply) => reply.blob());
      this.#files.set(frame, file.catch(() => void this.#files.delete(frame)));
    }
    return this.#files.get(frame);
  }
}

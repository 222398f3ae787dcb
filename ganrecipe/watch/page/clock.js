// The time within a film that is playing. With a sound, that keeps the time.

import { get } from "./server.js";

export class Clock {
  #audio = new Audio();
  #sound = null; // its name, and the second of it at which the film starts
  #origin = null; // the moment at which the film was at 0, while it plays

  constructor(onSilence) {
    this.#audio.onerror = onSilence;
  }

  get isRunning() {
    return this.#origin !== null;
  }

  set isMuted(isMuted) {
    this.#audio.muted = isMuted;
  }

  async use(sound) {
    if (JSON.stringify(sound) === JSON.stringify(this.#sound)) return;
    this.#sound = sound;
    this.#audio.pause();
    URL.revokeObjectURL(this.#audio.src);
    const file = sound && (await get("sound").then((reply) => reply.blob(), () => null));
    if (!file || sound !== this.#sound) return;
    this.#audio.src = URL.createObjectURL(file);
    if (this.isRunning) this.start(now() - this.#origin);
  }

  start(seconds) {
    this.#origin = now() - seconds;
    if (!this.#sound || !this.#audio.src) return;
    this.#audio.currentTime = this.#sound.start + seconds;
    this.#audio.play().catch(() => {}); // `onerror` hears of a real failure
  }

  stop() {
    this.#origin = null;
    this.#audio.pause();
  }

  /** In seconds. It starts again after `duration`. */
  time(duration) {
    const { paused, currentTime } = this.#audio;
    if (!paused) this.#origin = now() - Math.max(0, currentTime - this.#sound.start);
    if (now() - this.#origin >= duration) this.start((now() - this.#origin) % duration);
    return now() - this.#origin;
  }
}

const now = () => performance.now() / 1000;

// The time within a film that is playing. With a sound, that keeps the time.

import { get } from "./server.js";

export class Clock {
  #audio;
  #sound = null; // its name
  #origin = null; // the moment at which the film was at 0, while it plays

  constructor(audio) {
    this.#audio = audio;
  }

  get isRunning() {
    return this.#origin !== null;
  }

  set isMuted(isMuted) {
    this.#audio.muted = isMuted;
  }

  async use(sound) {
    if (sound === this.#sound) return;
    this.#sound = sound;
    this.#audio.pause();
    URL.revokeObjectURL(this.#audio.src);
    this.#audio.removeAttribute("src");
    const file = sound && (await get("sound").then((reply) => reply.blob(), () => null));
    if (!file || sound !== this.#sound) return;
    this.#audio.src = URL.createObjectURL(file);
    if (this.isRunning) this.start(now() - this.#origin);
  }

  start(seconds) {
    this.#origin = now() - seconds;
    if (!this.#audio.src || seconds >= this.#audio.duration) return this.#audio.pause();
    this.#audio.currentTime = seconds;
    this.#audio.play().catch(() => {}); // it was paused before it could start
  }

  stop() {
    this.#origin = null;
    this.#audio.pause();
  }

  /** In seconds. It starts again after `duration`. */
  time(duration) {
    const { paused, currentTime } = this.#audio;
    this.#audio.loop = Math.abs(this.#audio.duration - duration) < 0.01; // which leaves no gap
    if (!paused) this.#origin = now() - currentTime;
    const seconds = now() - this.#origin;
    if (seconds >= duration && (paused || !this.#audio.loop)) this.start(seconds % duration);
    return seconds % duration;
  }
}

const now = () => performance.now() / 1000;

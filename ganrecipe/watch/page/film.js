// Playing an animation, and choosing its frame.

import { Clock } from "./clock.js";
import { byId, onPress, setText, setUsable } from "./common.js";
import { Reel } from "./reel.js";
import { panes } from "./stage.js";
import { look, view } from "./view.js";

const MARKS = 300; // at most, on the bar of frames that are ready

const slider = byId("frame");
const clock = new Clock(byId("sound"));
const reels = new Map(); // by pane
let film = null; // the latest version's frames and rate
let shown = null; // the frame of the reels that is on the stage
let isFetching = false;

export function showFilm({ latest, problems }) {
  film = latest?.film;
  byId("film").hidden = !film;
  byId("mute").hidden = !latest?.sound;
  slider.disabled = !film || problems.length > 0;
  setUsable(byId("play"), !slider.disabled);
  if (slider.disabled) pause();
  clock.use(latest?.sound ?? null);
  panes.forEach(followReel);
  if (!film) return;
  slider.max = film.frames - 1;
  if (!clock.isRunning) showNumber(Math.min(view.frame, film.frames - 1));
  showReady();
}

function followReel(pane) {
  const reel = pane.state?.reel;
  if (reel?.name !== reels.get(pane)?.name) shown = null;
  if (!reel) return reels.delete(pane);
  if (reel.name !== reels.get(pane)?.name) {
    reels.set(pane, new Reel(reel.name, pane.state.film.frames));
  }
  reels.get(pane).ready = reel.ready;
}

const isReady = (frame) => [...reels.values()].every((reel) => reel.has(reel.within(frame)));

/** In a long film, a mark stands for many frames, and is faint until all of them are ready. */
function showReady() {
  const bar = Object.assign(byId("ready"), { width: Math.min(film.frames, MARKS), height: 1 });
  const context = Object.assign(bar.getContext("2d"), { fillStyle: getComputedStyle(bar).color });
  const firstOf = (mark) => Math.ceil((mark * film.frames) / bar.width);
  let total = 0;
  for (let mark = 0; mark < bar.width; mark++) {
    let count = 0;
    for (let frame = firstOf(mark); frame < firstOf(mark + 1); frame++) count += isReady(frame);
    context.globalAlpha = count && (1 + (2 * count) / (firstOf(mark + 1) - firstOf(mark))) / 3;
    context.fillRect(mark, 0, 1, 1);
    total += count;
  }
  bar.title = bar.ariaLabel = `${total} of ${film.frames} frames are ready`;
}

function showNumber(frame) {
  slider.value = frame;
  const seconds = (frame / film.rate).toFixed(1);
  setText(byId("frame-number"), `${frame} / ${film.frames - 1} · ${seconds} s`);
}

/** The last frame up to this one that every pane has, so that two films are never out of step. */
async function showNearest(frame) {
  while (frame >= 0 && !isReady(frame)) frame--;
  if (frame < 0 || frame === shown || isFetching) return;
  isFetching = true;
  const each = [...reels].map(async ([pane, reel]) => {
    const passing = { reel: reel.name, frame: reel.within(frame) };
    return [pane, { ...passing, bitmap: await reel.bitmap(passing.frame) }];
  });
  const frames = await Promise.all(each).finally(() => (isFetching = false));
  if (!clock.isRunning && frame !== view.frame) return;
  shown = frame;
  for (const [pane, passing] of frames) if (passing.bitmap) pane.pass(passing);
}

function tick() {
  if (!clock.isRunning) return;
  const frame = Math.floor(clock.time(film.frames / film.rate) * film.rate) % film.frames;
  if (frame !== slider.valueAsNumber) showNumber(frame);
  showNearest(frame);
  requestAnimationFrame(tick);
}

function setPlaying(isPlaying) {
  for (const pane of panes) pane.playsOn(isPlaying);
  setText(byId("play"), isPlaying ? "Pause" : "Play");
}

function pause() {
  if (!clock.isRunning) return;
  clock.stop();
  setPlaying(false);
  look({ frame: slider.valueAsNumber });
}

export function playOrPause() {
  if (clock.isRunning || slider.disabled) return pause();
  clock.start(slider.valueAsNumber / film.rate);
  setPlaying(true);
  tick();
}

function goTo(frame) {
  showNumber(frame);
  if (clock.isRunning) return clock.start(frame / film.rate);
  look({ frame });
  shown = null;
  if (isReady(frame)) showNearest(frame);
}

export function stepFrame(by) {
  if (slider.disabled) return;
  pause();
  goTo((slider.valueAsNumber + by + film.frames) % film.frames);
}

export function stopFilm() {
  pause();
  slider.disabled = true;
}

slider.oninput = () => goTo(slider.valueAsNumber);
onPress(byId("play"), playOrPause);
byId("mute").onclick = ({ target }) => {
  target.ariaPressed = clock.isMuted = target.ariaPressed !== "true";
};

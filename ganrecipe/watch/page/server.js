// Everything that the page says to ganrecipe, and hears from it.

const RETRY = 1000; // milliseconds
const NO_SECRET =
  "This page can only look. To use it, open the address that ganrecipe watch printed.";

/** Its events are each new "state", that ganrecipe has "stopped", and each request "answered". */
export const news = new EventTarget();
const tell = (type, detail) => news.dispatchEvent(new CustomEvent(type, { detail }));

export async function get(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response;
}

export const getJson = (path) => get(path).then((reply) => reply.json()).catch(() => null);

export async function follow() {
  await learnSecret();
  for (let address = "state", run; ; ) {
    const state = await getJson(address);
    if (state && (run ??= state.run) !== state.run) return location.reload();
    tell(state ? "state" : "stopped", state);
    if (!state) await new Promise((resume) => setTimeout(resume, RETRY));
    address = state ? `state/after/${state.revision}` : "state";
  }
}

function post(path, values, secret = localStorage.secret ?? "") {
  const request = { method: "POST", headers: { Secret: secret }, body: JSON.stringify(values) };
  return fetch(path, request);
}

/** It is stored for this port alone, where a reload and the tabs of an earlier run find it too. */
async function learnSecret() {
  const given = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  const reply = given && (await post("secret", {}, given).catch(() => null));
  if (reply?.ok) localStorage.secret = await reply.json();
}
addEventListener("hashchange", learnSecret);

const queue = []; // the first is on its way

/** How many changes have been asked for, whether all are answered, and at which revision. */
export const asked = { count: 0, isAnswered: true, revision: 0 };

/** In order. A request that is still waiting gives way to the next one of its gesture. */
export function send(path, values = {}, gesture = values.gesture) {
  if (queue.length > 1 && gesture && queue.at(-1).gesture === gesture) queue.pop();
  Object.assign(asked, { count: asked.count + (path !== "view"), isAnswered: false });
  if (queue.push({ path, values, gesture }) === 1) sendAll();
}

async function sendAll() {
  while (queue.length) {
    const [{ path, values }] = queue;
    const refusal = await post(path, values).then(refusalIn).catch(() => "");
    queue.shift();
    asked.isAnswered = !queue.length;
    tell("answered", { path, refusal });
  }
}

async function refusalIn(reply) {
  if (reply.status === 403) return NO_SECRET;
  if (reply.status === 409) return reply.json();
  if (!reply.ok) return "That is not a value that ganrecipe can take.";
  asked.revision = await reply.json();
  return "";
}

/** What is done to a control between two presses or visits is one step for Undo. */
export function gestureOf(control) {
  let name = crypto.randomUUID();
  for (const type of ["pointerdown", "focusin"]) {
    control.addEventListener(type, () => (name = crypto.randomUUID()));
  }
  return () => name;
}

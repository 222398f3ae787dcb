// What this page wants to see. It changes here at once, and ganrecipe catches up.

import { asked, send } from "./server.js";

export const view = { frame: 0, compared: null, window: [0, 0, 1, 1] };

/** Another tab may have moved the view, or this one may have been reloaded. */
export function takeView({ revision, frame, compared }) {
  if (asked.isAnswered && revision >= asked.revision) Object.assign(view, { frame, compared });
}

export function look(wishes) {
  if (JSON.stringify({ ...view, ...wishes }) === JSON.stringify(view)) return;
  send("view", { ...Object.assign(view, wishes) }, "view");
}

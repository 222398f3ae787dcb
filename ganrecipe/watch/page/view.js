// What this page wants to see. It changes here at once, and ganrecipe catches up.

import { send } from "./server.js";

export const view = { frame: 0, compared: null, window: [0, 0, 1, 1] };

export function look(wishes) {
  if (JSON.stringify({ ...view, ...wishes }) === JSON.stringify(view)) return;
  send("view", { ...Object.assign(view, wishes) }, "view");
}

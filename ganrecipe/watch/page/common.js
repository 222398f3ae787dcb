// Small things that the other modules share.

export const byId = (id) => document.getElementById(id);

/** Strings among the children become text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Leaves equal text alone, so that a screen reader does not say it again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export async function get(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response;
}

let posting = Promise.resolve();

/** In order, so that the last wish wins. A failure needs no report: the state says what holds. */
export function post(path, values) {
  const send = () => fetch(path, { method: "POST", body: JSON.stringify(values) });
  posting = posting.then(send).catch(() => {});
}

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

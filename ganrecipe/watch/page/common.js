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

/** Setting a canvas's size clears it, even if the size is the same. */
export function resize(canvas, width, height) {
  if (width !== canvas.width || height !== canvas.height) Object.assign(canvas, { width, height });
}

/** Unlike a disabled button, it keeps the focus. */
export function setUsable(button, isUsable) {
  button.ariaDisabled = !isUsable;
}

export function onPress(button, action) {
  button.onclick = () => button.ariaDisabled === "true" || action();
}

/** A list whose nodes last as long as their keys do, so that none loses the focus or a drag. */
export class List {
  #entries = new Map();

  /** `make(item)` gives an object with a `node`, and an `update(item)`. */
  constructor(parent, keyOf, make) {
    Object.assign(this, { parent, keyOf, make });
  }

  show(items) {
    const before = this.#entries;
    this.#entries = new Map();
    for (const [index, item] of items.entries()) {
      const key = this.keyOf(item, index);
      this.#entries.set(key, before.get(key) ?? this.make(item, index));
      this.#entries.get(key).update(item);
      this.#put(this.#entries.get(key).node, index);
    }
    while (this.parent.children.length > items.length) this.parent.lastElementChild.remove();
  }

  /** A node would lose the focus if it were moved, so the others make way for that one. */
  #put(node, index) {
    const there = () => this.parent.children[index] ?? null;
    if (node.contains(document.activeElement)) while (there() !== node) there().remove();
    else if (there() !== node) this.parent.insertBefore(node, there());
  }
}

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

// The grid's cells, of which one at a time is rerolled, locked, or given another class.

import { ARROWS, byId, clamp, element, List, onPress, setText, setUsable } from "./common.js";
import { gestureOf, getJson, send } from "./server.js";

const grid = byId("cells");
const [search, menu] = [byId("search"), byId("classes")];
const list = new List(grid, (_, index) => index, cell);
const gesture = gestureOf(byId("class"));
let facts = { cells: [] };
let classes = []; // what to write for each, and its label
let chosen = 0;

/** By their numbers. The seeds of locked cells are in the recipe; the locks are the page's own. */
export const locked = new Set();

export function showCells(now) {
  if (now.model !== facts.model) loadClasses();
  if (now.columns !== facts.columns) locked.clear(); // the numbers now mean other cells
  facts = now;
  grid.style.gridTemplateColumns = `repeat(${facts.columns}, minmax(min-content, 1fr))`;
  choose(chosen);
}

function choose(number) {
  chosen = clamp(number, 0, facts.cells.length - 1);
  list.show(facts.cells);
  byId("lock").ariaPressed = locked.has(chosen);
  setUsable(byId("reroll"), !locked.has(chosen));
  byId("class").disabled = locked.has(chosen);
}

function cell(_, number) {
  const [name, seed] = [element("span", {}), element("small", {})];
  const node = element("button", { onclick: () => choose(number) }, name, seed);
  const update = (now) => {
    setText(name, now.classes);
    setText(seed, now.seed);
    node.classList.toggle("locked", locked.has(number));
    Object.assign(node, { ariaPressed: number === chosen, tabIndex: number === chosen ? 0 : -1 });
  };
  return { node, update };
}

async function loadClasses() {
  classes = (await getJson("classes")) ?? [];
  byId("class").hidden = !classes.length;
  showClasses();
}

function showClasses() {
  const words = search.value.toLowerCase().split(" ");
  const found = classes.filter(([, label]) => words.every((x) => label.toLowerCase().includes(x)));
  menu.replaceChildren(...found.map(([name, label]) => new Option(label, name)));
}

function giveClass() {
  if (menu.value) send("reclass", { cell: chosen, name: menu.value, gesture: gesture() });
}

grid.onkeydown = (event) => {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  const [across, down] = ARROWS[event.key];
  choose(chosen + across + down * facts.columns);
  grid.children[chosen].focus();
};
grid.addEventListener("focusin", () => (menu.selectedIndex = -1));
search.oninput = showClasses;
search.onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  menu.selectedIndex = 0;
  menu.focus();
  giveClass();
};
menu.onchange = giveClass;
onPress(byId("reroll"), () => send("reroll", { cell: chosen }));
onPress(byId("reroll-all"), () => send("reroll_all", { locked: [...locked] }));
onPress(byId("lock"), () => {
  if (!locked.delete(chosen)) {
    locked.add(chosen);
    send("lock", { cell: chosen });
  }
  choose(chosen);
});

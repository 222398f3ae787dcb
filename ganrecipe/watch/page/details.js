// The words on the page: a version's recipe, cells and layers, and any problems.

import { byId, element } from "./common.js";

/** Lines of the recipe that `other`, if it is given, does not have are marked. */
export function showDetails(facts, version, other) {
  const [width, height] = facts.size;
  byId("about").textContent = `Version ${version} · ${width}×${height} · ${facts.model}`;
  byId("notices").replaceChildren(...facts.notices.map((notice) => element("p", {}, notice)));
  const known = other && new Set(other.recipes.flatMap(({ text }) => lines(text)));
  byId("recipes").replaceChildren(...facts.recipes.map((each) => recipe(each, known)));
  byId("cells").style.gridTemplateColumns = `repeat(${facts.columns}, minmax(64px, 1fr))`;
  byId("cells").replaceChildren(...facts.cells.map(cell));
  byId("chain").replaceChildren(...facts.chain.map(layer));
}

let shownProblems = "[]";

export function showProblems(problems) {
  if (JSON.stringify(problems) === shownProblems) return;
  shownProblems = JSON.stringify(problems);
  byId("problems").hidden = !problems.length;
  byId("problems").replaceChildren(...problems.map(problem));
}

const lines = (text) => text.trimEnd().split(/\r\n|[\r\n]/);

function recipe({ name, text }, known) {
  const listing = element("pre", {});
  for (const line of lines(text)) {
    const tag = known && !known.has(line) ? "mark" : "span";
    listing.append(element(tag, { className: /^\s*#/.test(line) ? "comment" : "" }, line), "\n");
  }
  return element("section", {}, element("h2", {}, name), listing);
}

function cell({ classes, seed }) {
  return element("li", {}, classes, element("small", {}, seed));
}

function layer({ layer, steps, size }) {
  return element(
    "tr",
    { className: layer !== null && steps.length ? "bent" : "" },
    element("th", { scope: "row" }, layer ?? ""),
    element("td", {}, steps.join(", ")),
    element("td", {}, size),
  );
}

function problem({ place, excerpt, message, remedy }) {
  return element(
    "div",
    {},
    element("p", {}, place && element("span", { className: "place" }, place), message),
    excerpt && element("pre", {}, excerpt),
    element("p", { className: "remedy" }, remedy),
  );
}

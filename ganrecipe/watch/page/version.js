// The words about a version: its recipe with what has changed, its layers, and its buttons.

import { byId, element, onPress, setText, setUsable } from "./common.js";
import { notify } from "./header.js";
import { send } from "./server.js";
import { compare } from "./strip.js";

const TAGS = { removed: "del", was: "del", added: "ins", now: "ins" };

let subject = null; // the version that is compared, or else the latest picture

export function showVersion(details) {
  subject = details.subject;
  const { version, size, model } = subject;
  const name = version ? `Version ${version}` : "Not kept yet";
  setText(byId("about"), `${name} · ${size.join("×")} · ${model}`);
  setText(byId("since"), details.since ? `Since version ${details.since}:` : "");
  byId("changes").replaceChildren(...details.changes.map((change) => element("li", {}, change)));
  byId("notices").replaceChildren(...subject.notices.map((notice) => element("p", {}, notice)));
  byId("recipes").replaceChildren(...details.recipes.map(recipe));
  byId("layers").replaceChildren(...subject.chain.map(layer));
}

/** A comparison goes above the controls, and otherwise the recipe goes below them. */
export function showVersionButtons({ versions, latest, earlier }) {
  const version = versions.find(({ number }) => number === (earlier ?? latest)?.version);
  setUsable(byId("pin"), Boolean(version));
  byId("pin").ariaPressed = version?.isPinned ?? false;
  byId("restore").hidden = !earlier;
  if (Boolean(earlier) === (byId("panel").firstElementChild === byId("version"))) return;
  byId("controls")[earlier ? "before" : "after"](byId("version"));
  byId("panel").scrollTop = 0;
}

function recipe({ name, lines }) {
  const listing = lines.map(([mark, line]) => {
    const className = /^\s*#/.test(line) ? `${mark} comment` : mark;
    return element(TAGS[mark] ?? "span", { className }, `${line}\n`);
  });
  return element("div", {}, element("h2", {}, name), element("pre", {}, ...listing));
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

onPress(byId("pin"), () => {
  byId("pin").ariaPressed = byId("pin").ariaPressed !== "true";
  send("pin", { version: subject.version, on: byId("pin").ariaPressed === "true" });
});
onPress(byId("copy"), () =>
  navigator.clipboard.writeText(subject.recipes[0].text).then(
    () => notify("The recipe's text is on the clipboard.", false),
    () => notify("The browser did not let this page use the clipboard."),
  ),
);
onPress(byId("restore"), () => {
  send("restore", { version: subject.version });
  compare(null);
  byId("keep").focus();
});

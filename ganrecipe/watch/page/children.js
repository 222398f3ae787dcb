// The children that Breed makes, any of which a click adopts.

import { locked } from "./cells.js";
import { byId, element, List, onPress } from "./common.js";
import { send } from "./server.js";
import { Sheet } from "./sheet.js";

const list = new List(byId("children"), (_, index) => index, child);

export function showChildren({ children, adopted }) {
  if (!children && byId("brood").contains(document.activeElement)) byId("breed").focus();
  byId("brood").hidden = !children;
  list.show((children ?? []).map((preview, index) => ({ preview, isAdopted: index === adopted })));
}

function child(_, index) {
  const sheet = new Sheet(() => {});
  const onclick = () => send("adopt", { child: index });
  const node = element("button", { ariaLabel: `Adopt child ${index + 1}`, onclick }, sheet.canvas);
  const update = ({ preview, isAdopted }) => {
    sheet.show(preview);
    node.ariaPressed = isAdopted;
  };
  return { node, update };
}

const breed = () => send("breed", { locked: [...locked] });
onPress(byId("breed"), breed);
onPress(byId("breed-again"), breed);
onPress(byId("dismiss"), () => send("dismiss"));

import * as api from "./api.js";
import { byId, make, notice } from "./dom.js";
import { keep, kept } from "./kept.js";

let view;
const boxes = () => [...byId("changes").querySelectorAll("input")];
const round = () => (byId("offer").value ? Number(byId("offer").value) : null);
const key = () => `choice ${view.id} ${byId("offer").value}`;

export const choice = () => ({
  round: round(),
  taken: boxes().filter((box) => box.checked).map((box) => Number(box.value)),
});

export function showChanges(run) {
  if (view === run) return;
  view = run;
  byId("offer").replaceChildren(...run.offers.map(({ round, name }) => make("option", { value: round }, name)));
  byId("offer").parentElement.hidden = run.offers.length === 1 && !run.offers[0].round;
  load();
}

async function load() {
  const asked = key();
  byId("changes").replaceChildren();
  notice("choice-error");
  count();
  try {
    const changes = await api.post(`runs/${encodeURIComponent(view.id)}/changes`, { round: round() });
    if (key() !== asked) return;
    const before = kept(asked) && new Set(kept(asked));
    byId("changes").replaceChildren(...changes.map((change) => row(change, before)));
    count();
  } catch (error) {
    notice("choice-error", error.message);
  }
}

function row({ number, html, taken }, before) {
  const checked = before?.has(number) ?? taken;
  const box = make("input", { type: "checkbox", value: number, checked, ariaLabel: `Take change ${number}` });
  const change = make("div", { id: `change-${number}`, innerHTML: html });
  box.setAttribute("aria-describedby", change.id);
  return make("li", {}, make("label", {}, box), change);
}

function count() {
  const all = boxes().length;
  const { taken } = choice();
  byId("taken").textContent = all ? `${taken.length} of ${all} taken` : "";
  byId("take-all").checked = all && taken.length === all;
  byId("take-all").indeterminate = taken.length > 0 && taken.length < all;
  // All of the result's changes are the result.
  byId("choose").disabled = !all || (round() === null && taken.length === all);
}

byId("offer").onchange = load;
byId("changes").onchange = () => {
  keep(key(), choice().taken);
  count();
};
byId("take-all").onchange = ({ target }) => {
  for (const box of boxes()) box.checked = target.checked;
  byId("changes").onchange();
};

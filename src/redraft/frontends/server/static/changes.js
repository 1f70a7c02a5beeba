/** The Changes tab, whose ticks are the selection. */
import * as api from "./api.js";
import { byId, make, notice } from "./dom.js";
import { keep, kept } from "./kept.js";
import { HELD_BACK, pathOf, select, shown } from "./shown.js";

const boxes = () => [...byId("changes").querySelectorAll("input")];
const round = () => (byId("offer").value ? Number(byId("offer").value) : null);
const key = () => `ticks ${shown.view.id} ${byId("offer").value}`;
const ticked = () => boxes().filter((box) => box.checked).map((box) => Number(box.value));
let loads = 0;

/** The ticks always describe the text on show, so opening the tab changes nothing. */
export function showChanges() {
  const { view, selection } = shown;
  byId("offer").replaceChildren(...view.offers.map(({ round, name }) => make("option", { value: round }, name)));
  byId("offer").parentElement.hidden = view.offers.length === 1 && !view.offers[0].round;
  if (selection) byId("offer").value = selection.round ?? "";
  load(({ number }) => (selection ? selection.taken.includes(number) : round() === null));
}

/** Returns whether the changes are on the page. */
async function load(isTaken) {
  const mine = ++loads;
  const { view } = shown;
  byId("changes").replaceChildren();
  notice("choice-error");
  count();
  try {
    const changes = await api.post(`${pathOf(view)}/changes`, { round: round() });
    if (mine !== loads || view !== shown.view) return false;
    byId("changes").replaceChildren(...changes.map((change) => row(change, isTaken(change))));
    count();
    return true;
  } catch (error) {
    notice("choice-error", error.message);
    return false;
  }
}

function row({ number, html }, checked) {
  const box = make("input", { type: "checkbox", value: number, checked, ariaLabel: `Take change ${number}` });
  const change = make("div", { id: `change-${number}`, innerHTML: html });
  box.setAttribute("aria-describedby", change.id);
  return make("li", {}, make("label", {}, box), change);
}

function count() {
  const [all, taken] = [boxes().length, ticked().length];
  byId("taken").textContent = all ? `${taken} of ${all} taken` : "";
  byId("take-all").checked = all && taken === all;
  byId("take-all").indeterminate = taken > 0 && taken < all;
  byId("take-all").disabled = !all;
}

function useTicks() {
  const [of, taken] = [boxes().length, ticked()];
  const resultIsDraft = shown.view.offers.every((offer) => offer.round);
  const isResult = round() === null ? taken.length === of : resultIsDraft && !taken.length;
  keep(key(), taken);
  count();
  select(isResult ? null : { round: round(), taken, of });
}

/** Shows the changes of the revision that was held back, with the harmless ones ticked. */
export function offerHeld() {
  byId("offer").value = HELD_BACK;
  changeOffer();
}

async function changeOffer() {
  const before = kept(key());
  if (await load(({ number, taken }) => before?.includes(number) ?? taken)) useTicks();
}

byId("offer").onchange = changeOffer;
byId("changes").onchange = useTicks;
byId("take-all").onchange = ({ target }) => {
  for (const box of boxes()) box.checked = target.checked;
  useTicks();
};

/** Draws the sheet from the text on show. */
import { offerHeld, showChanges } from "./changes.js";
import { byId, make, notice } from "./dom.js";
import { keep, kept } from "./kept.js";
import { HELD_BACK, content, onShown, select, shown } from "./shown.js";

const tabs = [...byId("tabs").querySelectorAll("[role=tab]")];
let drawn;

function drawRun(view) {
  // The page's only markup comes from the server, whose templates have escaped every text in it.
  for (const [name, markup] of Object.entries(view.panels)) byId(`its-${name}`).innerHTML = markup;
  const usable = Boolean(view.text.trim());
  for (const id of ["copy", "download", "reuse"]) byId(id).hidden = !usable;
  byId("follow").hidden = !usable || view.running;
  byId("again").hidden = view.chosen || view.running;
  byId("tab-changes").hidden = !view.offers.length;
  byId("files").replaceChildren(...view.files.map(({ name, kind }) => make("button", { value: name }, kind)));
  byId("to-compare").href = `#/compare/${encodeURIComponent(view.id)}`;
  byId("held").hidden = !view.held;
  byId("held-reasons").replaceChildren(...(view.held ?? []).map((reason) => make("li", { dir: "auto" }, reason)));
  drawLineage(view);
  if (drawn?.id === view.id && byId("panel-changes").hidden) return;
  byId("follow-request").value = kept(`follow ${view.id}`) ?? view.unsent;
  notice("follow-error");
  open(tabs[0]);
}

function drawLineage(view) {
  const repeated = kept(`repeats ${view.id}`);
  const earlier = encodeURIComponent(repeated ?? view.parent);
  byId("lineage").hidden = !(repeated ?? view.parent);
  byId("how-related").textContent = !repeated ? "It comes from" : view.borrowed ? "It starts from the same first draft as" : "It repeats";
  byId("to-parent").href = `#/runs/${earlier}`;
  byId("against-parent").href = `${byId("to-compare").href}/${earlier}`;
}

async function drawText() {
  const { view, selection } = shown;
  byId("result-title").textContent = selection ? "Selection" : view.title;
  byId("sheet").classList.toggle("selected", Boolean(selection));
  byId("choose").disabled = !selection;
  byId("copied").textContent = "";
  notice("result-error");
  if (selection) {
    const from = { null: "", [HELD_BACK]: " that were held back" }[selection.round] ?? ` from round ${selection.round}`;
    byId("about-selection").textContent = `The draft with ${selection.taken.length} of ${selection.of} changes${from}.`;
  }
  const stale = () => shown.view !== view || shown.selection !== selection;
  byId("its-text").innerHTML = byId("exact-text").textContent = "";
  try {
    const { text, html } = await content();
    if (stale()) return;
    byId("its-text").innerHTML = html;
    byId("exact-text").textContent = text;
  } catch (error) {
    if (!stale()) notice("result-error", error.message);
  }
}

function open(chosen) {
  for (const tab of tabs) {
    Object.assign(tab, { ariaSelected: tab === chosen, tabIndex: tab === chosen ? 0 : -1 });
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  showExact();
  if (chosen.id === "tab-changes") showChanges();
}

function showExact() {
  const offered = !byId("panel-result").hidden && !shown.view.language && Boolean(shown.view.text);
  const exact = offered && byId("exact").checked;
  byId("exact").parentElement.hidden = !offered;
  byId("exact-text").hidden = !exact;
  byId("its-text").hidden = exact;
}

onShown(() => {
  if (drawn !== shown.view) drawRun(shown.view);
  drawn = shown.view;
  drawText();
});

for (const tab of tabs) tab.onclick = () => open(tab);

byId("tabs").onkeydown = (event) => {
  const offered = tabs.filter((tab) => !tab.hidden);
  const at = offered.indexOf(event.target);
  const next = { ArrowRight: (at + 1) % offered.length, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  offered.at(next).focus();
  open(offered.at(next));
};

byId("exact").onchange = showExact;
byId("see-held").onclick = () => {
  open(byId("tab-changes"));
  offerHeld();
};
byId("unselect").onclick = () => select(null);
byId("follow-request").oninput = ({ target }) => keep(`follow ${shown.view.id}`, target.value);

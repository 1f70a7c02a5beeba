import { showChanges } from "./changes.js";
import { byId, notice } from "./dom.js";
import { keep, kept } from "./kept.js";

const tabs = [...byId("tabs").querySelectorAll("[role=tab]")];

/** The run on the sheet. */
export let shown;

export function showResult(view) {
  if (shown === view) return;
  shown = view;
  byId("result-title").textContent = view.title;
  byId("copied").textContent = "";
  // The page's only markup comes from the server, whose templates have escaped every text in it.
  for (const [name, markup] of Object.entries(view.panels)) byId(`its-${name}`).innerHTML = markup;
  byId("exact-text").textContent = view.text;
  for (const id of ["copy", "reuse", "follow"]) byId(id).hidden = !view.text.trim();
  byId("again").hidden = view.chosen;
  byId("tab-changes").hidden = !view.offers.length;
  byId("to-compare").href = `#/compare/${encodeURIComponent(view.id)}`;
  byId("lineage").hidden = !view.parent;
  byId("to-parent").href = `#/runs/${encodeURIComponent(view.parent)}`;
  byId("against-parent").href = `${byId("to-compare").href}/${encodeURIComponent(view.parent)}`;
  byId("follow-request").value = kept(`follow ${view.id}`) ?? "";
  notice("follow-error");
  select(tabs[0]);
}

function select(chosen) {
  for (const tab of tabs) {
    Object.assign(tab, { ariaSelected: tab === chosen, tabIndex: tab === chosen ? 0 : -1 });
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  showText();
  if (chosen.id === "tab-changes") showChanges(shown);
}

function showText() {
  const offered = !byId("panel-result").hidden && !shown.code && Boolean(shown.text);
  const exact = offered && byId("exact").checked;
  byId("exact").parentElement.hidden = !offered;
  byId("exact-text").hidden = !exact;
  byId("its-text").hidden = exact;
}

for (const tab of tabs) tab.onclick = () => select(tab);

byId("tabs").onkeydown = (event) => {
  const open = tabs.filter((tab) => !tab.hidden);
  const at = open.indexOf(event.target);
  const next = { ArrowRight: (at + 1) % open.length, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  open.at(next).focus();
  select(open.at(next));
};

byId("exact").onchange = showText;
byId("follow-request").oninput = ({ target }) => keep(`follow ${shown.id}`, target.value);

byId("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(shown.text);
    byId("copied").textContent = "Copied";
  } catch {
    byId("copied").textContent = "The browser would not copy. Select the text instead.";
  }
};

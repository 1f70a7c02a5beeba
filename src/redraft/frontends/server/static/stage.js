/** What the stage shows, which is always what the address names. */
import * as api from "./api.js";
import { byId, notice } from "./dom.js";
import { listRuns } from "./earlier.js";
import { keep, kept } from "./kept.js";
import { pathOf, show } from "./shown.js";

const PANELS = ["welcome", "live", "result", "earlier", "compared"];
const POLL_MILLISECONDS = 1000;
let polling;

/** The server's `setup`, this tab's `latest` run, and what to do when the token is refused. */
export const state = { setup: null, latest: null, lock: null };

/** Its id outlasts a reload, which interrupts the run, so that its best version can then be shown. */
export function setLatest(run) {
  state.latest = run;
  keep("latest", run?.id);
}

export function report(id, error) {
  if (error instanceof api.Locked) state.lock(error);
  else notice(id, error.message);
}

export function go(hash, options) {
  if (location.hash !== hash) history.pushState(null, "", hash);
  return route(options);
}

export function present(view, options) {
  history.replaceState(null, "", `#/runs/${encodeURIComponent(view.id)}`);
  return route(options);
}

export async function route({ focus = false } = {}) {
  const asked = location.hash;
  const [, place, id, other] = /^#\/(runs|compare)(?:\/([\w%-]+))?(?:\/([\w%-]+))?$/.exec(asked) ?? [];
  const mine = place === "runs" && id && id === kept("latest");
  const browsing = Boolean(place) && !mine;
  byId("desk").classList.toggle("browsing", browsing);
  byId("to-earlier").ariaCurrent = browsing ? "page" : null;
  byId("to-current").ariaCurrent = browsing ? null : "page";
  notice("stage-error");
  clearTimeout(polling);
  try {
    if (!browsing) return await showLatest(focus, Boolean(place));
    const listing = place === "runs" ? !id : !other;
    const found = await api.get(listing ? "runs" : other ? `runs/${id}/against/${other}` : `runs/${id}`);
    if (location.hash !== asked) return;
    if (listing) listRuns(found, state.setup, id);
    else if (other) showCompared(found);
    else showRun(found);
    reveal(listing ? "earlier" : other ? "compared" : "result", focus);
  } catch (error) {
    reveal(null);
    report("stage-error", error);
  }
}

async function showLatest(focus, named) {
  const asked = location.hash;
  const id = kept("latest");
  byId("ended").hidden = true;
  if (id && (!state.latest || state.latest.lost || state.latest.view?.running)) {
    try {
      const view = await api.get(pathOf({ id }));
      if (location.hash !== asked || kept("latest") !== id) return;
      state.latest = { id, view };
    } catch (error) {
      // What this tab saw of the run is still worth showing. If it saw nothing, the run may have been deleted.
      if (error instanceof api.Locked || (named && !state.latest)) throw error;
    }
  }
  const { latest } = state;
  if (latest?.view) showRun(latest.view);
  reveal(latest ? (latest.view ? "result" : "live") : "welcome", focus);
}

/** A run that is going on elsewhere, or is still being stopped, is looked at again until it has ended. */
function showRun(view) {
  show(view);
  clearTimeout(polling);
  if (view.running) polling = setTimeout(route, POLL_MILLISECONDS);
}

function showCompared({ ids, html }) {
  byId("comparison").innerHTML = html;
  byId("open-first").href = `#/runs/${encodeURIComponent(ids[0])}`;
  byId("open-second").href = `#/runs/${encodeURIComponent(ids[1])}`;
}

function reveal(panel, focus) {
  for (const name of PANELS) byId(name).hidden = name !== panel;
  if (!focus || panel === "welcome") return;
  byId(panel).querySelector("h2").focus({ preventScroll: true });
  const stacked = byId("stage").offsetLeft === byId("order").offsetLeft;
  if (stacked) byId("stage").scrollIntoView();
  else scrollTo(0, 0);
}

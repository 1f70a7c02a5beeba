/** What the stage shows, which is always what the address names. */
import * as api from "./api.js";
import { byId, notice } from "./dom.js";
import { listRuns } from "./earlier.js";
import { showResult } from "./result.js";

const PANELS = ["welcome", "live", "result", "earlier", "compared"];

/** The server's `setup`, this tab's `latest` run, and what to do when the token is refused. */
export const state = { setup: null, latest: null, lock: null };

export function report(id, error) {
  if (error instanceof api.Locked) state.lock(error);
  else notice(id, error.message);
}

export function go(hash, options) {
  if (location.hash !== hash) history.pushState(null, "", hash);
  return route(options);
}

/** A run that has ended gets its own address, so that a reload comes back to it. */
export function present(view, options) {
  history.replaceState(null, "", `#/runs/${encodeURIComponent(view.id)}`);
  return route(options);
}

export async function route({ focus = false } = {}) {
  const asked = location.hash;
  const [, place, id, other] = /^#\/(runs|compare)(?:\/([\w%-]+))?(?:\/([\w%-]+))?$/.exec(asked) ?? [];
  const mine = place === "runs" && id && id === state.latest?.view?.id;
  const browsing = Boolean(place) && !mine;
  byId("desk").classList.toggle("browsing", browsing);
  byId("to-earlier").ariaCurrent = browsing ? "page" : null;
  byId("to-current").ariaCurrent = browsing ? null : "page";
  notice("stage-error");
  if (!browsing) return showLatest(focus);
  try {
    const listing = place === "runs" ? !id : !other;
    const found = await api.get(listing ? "runs" : other ? `runs/${id}/against/${other}` : `runs/${id}`);
    if (location.hash !== asked) return;
    if (listing) listRuns(found, state.setup, id);
    else if (other) showCompared(found);
    else showResult(found);
    reveal(listing ? "earlier" : other ? "compared" : "result", focus);
  } catch (error) {
    reveal(null);
    report("stage-error", error);
  }
}

function showLatest(focus) {
  const { latest } = state;
  byId("ended").hidden = true;
  if (latest?.view) showResult(latest.view);
  reveal(latest ? (latest.view ? "result" : "live") : "welcome", focus);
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

/** The one state of the text on show: a run's result, or the user's selection of its changes. */
import * as api from "./api.js";
import { keep, kept } from "./kept.js";

/** In the place of a round's number: the revision that was held back. */
export const HELD_BACK = -1;

export const shown = {
  /** The run on the sheet. */
  view: null,
  /** Null for the run's result. Otherwise the `round` on offer, the changes `taken`, and how many there are `of`. */
  selection: null,
};

const watchers = [];
let pending;

export const onShown = (watcher) => watchers.push(watcher);
export const pathOf = (view) => `runs/${encodeURIComponent(view.id)}`;

export function show(view) {
  if (shown.view === view) return;
  shown.view = view;
  select(view.offers.length ? kept(`selection ${view.id}`) : null);
}

export function select(selection) {
  shown.selection = selection;
  keep(`selection ${shown.view.id}`, selection);
  pending = null;
  for (const watcher of watchers) watcher();
}

/** The `text` on show, and its `html`. */
export function content() {
  const { view, selection } = shown;
  if (!selection) return Promise.resolve({ text: view.text, html: view.panels.text });
  const { round, taken } = selection;
  const asked = (pending ??= api.post(`${pathOf(view)}/text`, { round, taken }));
  // After a failure, the next button asks again.
  asked.catch(() => pending === asked && (pending = null));
  return asked;
}

/** A run whose result is the text on show. A selection is checked and saved as a run of its own. */
export async function asRun() {
  const { view, selection } = shown;
  if (!selection) return view;
  return api.post(`${pathOf(view)}/choice`, { round: selection.round, taken: selection.taken });
}

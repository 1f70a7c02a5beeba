/** One run, from the press of a button to its result. */
import * as api from "./api.js";
import { byId, notice } from "./dom.js";
import { go, present, report, setLatest } from "./stage.js";
import { Timeline } from "./timeline.js";

export const isRunning = () => byId("run").disabled;

/** Returns the run's view, if it got so far. A refusal is shown in the notice `errors`. */
export async function start(order, errors, onBegun) {
  const mine = {};
  notice(errors);
  let timeline;
  const stopClock = running(mine, () => timeline?.tick());
  try {
    for await (const update of api.run(order)) {
      if (update.kind === "start") {
        onBegun(update.id);
        timeline = begin(Object.assign(mine, { id: update.id }));
      } else if (update.kind === "done") mine.view = update;
      else timeline.show(update);
    }
  } catch (error) {
    if (mine.id) byId("status").textContent = "The run failed";
    report(mine.id ? "run-error" : errors, error);
  }
  timeline?.stop();
  stopClock();
  if (mine.id) end(mine, timeline);
  return mine.view;
}

function begin(run) {
  setLatest(run);
  notice("run-error");
  byId("status").textContent = "Starting";
  byId("cancel").hidden = false;
  const timeline = new Timeline();
  go(`#/runs/${encodeURIComponent(run.id)}`, { focus: true });
  return timeline;
}

/** Whoever reads or types elsewhere keeps their place, and is told. */
function end(run, timeline) {
  const { view, cancelled } = run;
  run.lost = !view;
  const watching = !byId("live").hidden;
  if (watching && !view) return;
  if (view) byId("status").textContent = view.title;
  if (watching && (cancelled || !timeline.isBeingRead())) {
    const typing = byId("order").contains(document.activeElement);
    return present(view, { focus: !typing });
  }
  byId("ended-title").textContent = `Your run has ended: ${(view?.title ?? "failed").toLowerCase()}.`;
  byId("ended").hidden = false;
  byId("show-ended").onclick = () => go(view ? `#/runs/${view.id}` : "#/", { focus: true });
}

/** Puts the page in its busy state, and returns the way out of it. */
function running(run, onTick) {
  const started = Date.now();
  const tick = () => {
    byId("clock").textContent = `${Math.round((Date.now() - started) / 1000)} s`;
    onTick();
  };
  const clock = setInterval(tick, 1000);
  const busy = (is) => {
    Object.assign(byId("run"), { disabled: is, textContent: is ? "Running…" : "Run" });
    byId("follow-up").disabled = byId("again").disabled = is;
    byId("cancel").hidden = true;
    onbeforeunload = is ? (event) => event.preventDefault() : null;
    tick();
  };
  byId("cancel").onclick = () => {
    run.cancelled = true;
    api.post(`runs/${run.id}/cancel`).catch((error) => report("run-error", error));
  };
  busy(true);
  return () => {
    clearInterval(clock);
    busy(false);
  };
}

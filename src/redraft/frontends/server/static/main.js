import * as api from "./api.js";
import { byId, notice } from "./dom.js";
import { listRuns } from "./earlier.js";
import { readForm, setUpForm } from "./form.js";
import { showResult } from "./result.js";
import { Timeline } from "./timeline.js";

const PANELS = ["welcome", "live", "result", "earlier"];

let setup;
/** This tab's latest run: its `id` once it has begun, and its `view` once it has ended. */
let latest;

async function open() {
  try {
    const first = !setup;
    setup = await api.get("setup");
    if (first) setUpForm(setup);
  } catch (error) {
    return lock(error);
  }
  byId("models").textContent = setup.models;
  byId("unlock").hidden = true;
  byId("desk").hidden = byId("views").hidden = false;
  await route();
}

function lock(error) {
  const wrong = api.useToken() && "That token is not this server's. It changes when the server restarts.";
  notice("unlock-error", error instanceof api.Locked ? wrong : error.message);
  byId("desk").hidden = byId("views").hidden = true;
  byId("unlock").hidden = false;
  byId("token").select();
}

function report(id, error) {
  if (error instanceof api.Locked) lock(error);
  else notice(id, error.message);
}

function reveal(panel, { focus = false } = {}) {
  for (const name of PANELS) byId(name).hidden = name !== panel;
  if (!focus) return;
  byId(panel).querySelector("h2").focus({ preventScroll: true });
  const stacked = byId("stage").offsetLeft === byId("order").offsetLeft;
  if (stacked) byId("stage").scrollIntoView();
  else scrollTo(0, 0);
}

async function route({ focus = false } = {}) {
  const asked = location.hash;
  const [, browsing, id] = /^#\/(runs)(?:\/([\w%-]+))?$/.exec(asked) ?? [];
  byId("desk").classList.toggle("browsing", Boolean(browsing));
  byId("to-earlier").ariaCurrent = browsing ? "page" : null;
  byId("to-current").ariaCurrent = browsing ? null : "page";
  notice("stage-error");
  if (!browsing) return showLatest(focus);
  try {
    const found = await api.get(id ? `runs/${id}` : "runs");
    if (location.hash !== asked) return;
    if (id) showResult(found, "Earlier run");
    else listRuns(found, setup);
    reveal(id ? "result" : "earlier", { focus: true });
  } catch (error) {
    reveal(null);
    report("stage-error", error);
  }
}

function showLatest(focus) {
  if (latest?.view) showResult(latest.view, latest.view.interrupted ? "Cancelled" : "Finished");
  reveal(latest ? (latest.view ? "result" : "live") : "welcome", { focus });
}

function goToLatest(focus) {
  if (location.hash.startsWith("#/runs")) history.pushState(null, "", "#/");
  return route({ focus });
}

async function start(order) {
  const mine = {};
  let timeline;
  const stopClock = running(mine);
  try {
    for await (const update of api.run(order)) {
      if (update.kind === "start") timeline = begin(Object.assign(mine, { id: update.id }));
      else if (update.kind === "done") mine.view = update;
      else timeline.show(update);
    }
  } catch (error) {
    timeline?.stop();
    if (mine.id) byId("status").textContent = "The run failed";
    report(mine.id ? "run-error" : "order-error", error);
  }
  stopClock();
  // Someone who is typing the next request keeps their place.
  const typing = document.activeElement.matches("textarea, input");
  if (mine.id) await (byId("live").hidden ? route() : goToLatest(!typing));
}

function begin(run) {
  latest = run;
  notice("run-error");
  byId("status").textContent = "Starting";
  byId("cancel").hidden = false;
  goToLatest(true);
  return new Timeline();
}

/** Puts the page in its busy state, and returns the way out of it. */
function running(run) {
  const started = Date.now();
  const tick = () => (byId("clock").textContent = `${Math.round((Date.now() - started) / 1000)} s`);
  const clock = setInterval(tick, 1000);
  const busy = (is) => {
    Object.assign(byId("run"), { disabled: is, textContent: is ? "Running…" : "Run" });
    byId("cancel").hidden = true;
    onbeforeunload = is ? (event) => event.preventDefault() : null;
    tick();
  };
  byId("cancel").onclick = () => api.cancel(run.id).catch((error) => report("run-error", error));
  busy(true);
  return () => {
    clearInterval(clock);
    busy(false);
  };
}

byId("order").onsubmit = (event) => {
  event.preventDefault();
  if (byId("run").disabled) return;
  const order = readForm();
  const empty = !(order.request || order.draft || order.source);
  notice("order-error", empty ? "Type a request, or paste a draft or a source." : "");
  if (empty) byId("request").focus();
  else start(order);
};

byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  api.useToken(byId("token").value.trim().replace(/^.*token=(?=.)/, ""));
  open();
};

byId("reuse").addEventListener("click", () => location.hash.startsWith("#/runs") && goToLatest(false));
onhashchange = () => (api.takeTokenFromLink() ? open() : setup && route());

api.takeTokenFromLink();
api.useToken();
open();

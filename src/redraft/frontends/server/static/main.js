import * as api from "./api.js";
import { choice } from "./changes.js";
import { byId, notice } from "./dom.js";
import { fill, readForm, setUpForm } from "./form.js";
import { keep, kept } from "./kept.js";
import { shown } from "./result.js";
import { isRunning, start } from "./running.js";
import { go, report, route, state } from "./stage.js";

async function open() {
  try {
    const setup = await api.get("setup");
    if (!state.setup) setUpForm(setup);
    state.setup = setup;
  } catch (error) {
    return lock(error);
  }
  byId("models").textContent = state.setup.models;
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

function onSubmit(id, action) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
  byId(id).onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId(id).requestSubmit();
  };
}

function runTheForm() {
  byId("hint").hidden = true;
  if (!isRunning()) start(readForm(), "order-error");
}

/** Code in the wrong box is pointed out before anything is paid for. */
function offerHint({ message, fields }) {
  byId("hint-text").textContent = message;
  byId("hint").hidden = false;
  byId("take-hint").focus();
  byId("take-hint").onclick = () => {
    fill(fields);
    runTheForm();
  };
}

onSubmit("order", async () => {
  if (isRunning()) return;
  const order = readForm();
  const empty = !(order.request || order.draft || order.source);
  notice("order-error", empty ? "Type a request, or paste a draft or a source." : "");
  if (empty) return byId("request").focus();
  // Whatever is wrong with the order, running it will say.
  const hint = await api.post("hint", order).catch(() => null);
  if (hint) offerHint(hint);
  else runTheForm();
});
byId("skip-hint").onclick = runTheForm;

onSubmit("follow", async () => {
  const request = byId("follow-request").value;
  const parent = shown.id;
  notice("follow-error", request.trim() ? "" : "Say what to change, as in “Now make it warmer.”");
  if (!request.trim() || isRunning()) return;
  const view = await start({ parent, request, rounds: readForm().rounds || undefined }, "follow-error");
  // The words stay in their box until they are safe in a finished run.
  if (view?.finished && kept(`follow ${parent}`) === request) keep(`follow ${parent}`, "");
});

onSubmit("panel-changes", async () => {
  if (byId("choose").disabled) return;
  const from = shown;
  Object.assign(byId("choose"), { disabled: true, textContent: "Checking…" });
  try {
    const view = await api.post(`runs/${encodeURIComponent(from.id)}/choice`, choice());
    if (!isRunning()) state.latest = { view };
    if (shown === from && !byId("result").hidden) await go(`#/runs/${view.id}`, { focus: true });
  } catch (error) {
    report("choice-error", error);
  }
  Object.assign(byId("choose"), { disabled: false, textContent: "Check and use these" });
});

onSubmit("unlock", () => {
  api.useToken(byId("token").value.trim().replace(/^.*token=(?=.)/, ""));
  open();
});

function intoTheForm(values) {
  // On a narrow screen the form is out of sight while an earlier run is open.
  byId("desk").classList.remove("browsing");
  fill(values);
}

byId("reuse").onclick = () => intoTheForm({ recipe: shown.form.recipe, draft: shown.text });

byId("again").onclick = async () => {
  const { parent, form } = shown;
  if (!parent) return intoTheForm(form);
  // A follow-up is made again from the run that it followed.
  if (!kept(`follow ${parent}`)) keep(`follow ${parent}`, form.request);
  await go(`#/runs/${encodeURIComponent(parent)}`);
  byId("follow-request").focus();
};

state.lock = lock;
onhashchange = () => (api.takeTokenFromLink() ? open() : state.setup && route({ focus: true }));

api.takeTokenFromLink();
api.shareToken(open);
open();

import * as api from "./api.js";
import "./buttons.js";
import { byId, notice, onSubmit } from "./dom.js";
import { fill, markSent, readForm, setUpForm } from "./form.js";
import "./result.js";
import { isRunning, start } from "./running.js";
import { route, state } from "./stage.js";

async function open() {
  // On a narrow screen the run that the address names lies below the form.
  const focus = !state.setup && location.hash.length > 2;
  try {
    const setup = await api.get("setup");
    if (!state.setup) setUpForm(setup);
    state.setup = setup;
  } catch (error) {
    return lock(error);
  }
  api.offerToken();
  byId("models").textContent = state.setup.models;
  byId("unlock").hidden = true;
  byId("desk").hidden = byId("views").hidden = false;
  await route({ focus });
}

function lock(error) {
  const wrong = api.useToken() && "That token is not this server's. It changes when the server restarts.";
  notice("unlock-error", error instanceof api.Locked ? wrong : error.message);
  byId("desk").hidden = byId("views").hidden = true;
  byId("unlock").hidden = false;
  byId("token").select();
  api.askForToken();
}

function runTheForm() {
  byId("hint").hidden = true;
  if (!isRunning()) start(readForm(), "order-error", markSent);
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

onSubmit("unlock", () => {
  api.useToken(byId("token").value.trim().replace(/^.*token=(?=.)/, ""));
  open();
});

state.lock = lock;
onhashchange = () => (api.takeTokenFromLink() ? open() : state.setup && route({ focus: true }));

api.useToken();
api.takeTokenFromLink();
api.listenForTokens(open);
open();

/** What can be done with the text on show. Each button gets that text from `shown.js`, and nowhere else. */
import * as api from "./api.js";
import { byId, make, notice, onSubmit } from "./dom.js";
import { alsoDescribes, describes, fill, fillOnly, markSent, newMaterial, orderOf, readForm } from "./form.js";
import { keep, kept } from "./kept.js";
import { isRunning, start } from "./running.js";
import { HELD_BACK, asRun, content, onShown, pathOf, select, shown } from "./shown.js";
import { go, report, setLatest } from "./stage.js";

const NAMES = { source: "source", tests: "tests", require: "rules", guide: "style guide" };
let checking = false;

/** Makes a handler whose failure is told in the notice of that id. */
const telling = (id, action) => async (event) => {
  notice(id);
  try {
    await action(event);
  } catch (error) {
    report(id, error);
  }
};

byId("copy").onclick = telling("result-error", async () => {
  const { text } = await content();
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    throw new Error("The browser would not copy. Select the text, or download it.");
  }
  byId("copied").textContent = "Copied";
});

byId("files").onclick = telling("result-error", async ({ target }) => {
  const name = target.value;
  if (!name) return;
  byId("download").open = false;
  const { language } = shown.view;
  const { text } = await content();
  const file = name.endsWith(".docx") ? await api.file("word", { text, language }) : new Blob([text.replace(/(?<!\n)$/, "\n")]);
  const href = URL.createObjectURL(file);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
addEventListener("click", ({ target }) => byId("download").contains(target) || (byId("download").open = false));
addEventListener("keydown", ({ key }) => key === "Escape" && (byId("download").open = false));

byId("reuse").onclick = telling("result-error", async () => {
  const { form, language } = shown.view;
  const { text } = await content();
  // The form has no file's name, so a fence gives the language.
  const draft = language && language !== "python" ? `\`\`\`\`${language}\n${text.trimEnd()}\n\`\`\`\`` : text;
  // On a narrow screen the form is out of sight while an earlier run is open.
  byId("desk").classList.remove("browsing");
  fillOnly({ recipe: form.recipe, draft });
});

/** Makes a run of the text on show, and shows that. Returns null if the user has moved on meanwhile. */
async function settle(madeRun = asRun) {
  const from = shown.view;
  if (checking) return null;
  checking = true;
  byId("sheet").ariaBusy = true;
  byId("copied").textContent = "Checking…";
  const view = await madeRun().finally(() => {
    checking = false;
    byId("sheet").ariaBusy = null;
    byId("copied").textContent = "";
  });
  if (view === from) return view;
  alsoDescribes(view.id, from);
  if (!isRunning()) setLatest({ id: view.id, view });
  if (shown.view !== from || byId("result").hidden) return null;
  keep(`follow ${view.id}`, byId("follow-request").value);
  // The selection is safe in its own run now, so the earlier one shows its result again.
  select(null);
  await go(`#/runs/${view.id}`, { focus: true });
  return view;
}

const check = (id) => telling(id, () => shown.selection && settle());
onSubmit("panel-changes", check("choice-error"));
byId("check-selection").onclick = check("result-error");
byId("take-held").onclick = telling("result-error", () => settle(() => api.post(`${pathOf(shown.view)}/choice`, { round: HELD_BACK })));

byId("to-compare").onclick = telling("result-error", async (event) => {
  if (!shown.selection) return;
  event.preventDefault();
  const view = await settle();
  if (view) await go(`#/compare/${view.id}`, { focus: true });
});

onSubmit("follow", telling("follow-error", async () => {
  const request = byId("follow-request").value;
  if (!request.trim()) throw new Error("Say what to change, as in “Now make it warmer.”");
  if (isRunning()) return;
  const material = byId("use-material").checked ? newMaterial(shown.view).fields : {};
  const parent = await settle();
  if (!parent || isRunning()) return;
  const order = { ...orderOf(material), parent: parent.id, request, rounds: readForm().rounds || undefined };
  const view = await start(order, "follow-error", (id) => (isEmpty(material) ? alsoDescribes : markSent)(id, parent));
  // The words stay in their box until they are safe in a finished run.
  if (view?.finished && kept(`follow ${parent.id}`) === request) keep(`follow ${parent.id}`, "");
}));

byId("again").onclick = () => {
  if (isRunning()) return;
  const { view } = shown;
  const { fields, meant } = newMaterial(view);
  const prompts = { ...view.form.prompts, ...fields.prompts };
  const edited = { ...view.form, ...(meant && fields), prompts };
  // A follow-up is made again from the run that it followed.
  if (!view.parent && !describes(view)) fill({ ...edited, runs: [view.id] });
  const order = view.parent ? { ...orderOf(edited), draft: null, parent: view.parent } : { ...readForm(), again: view.id };
  start(order, "result-error", (id) => {
    keep(`repeats ${id}`, view.id);
    markSent(id, view);
  });
};

const isEmpty = (object) => !Object.keys(object).length;

/** Says what a follow-up will take from the form, so that nothing there is used or ignored unseen. */
function offerMaterial() {
  if (!shown.view) return;
  const { fields, meant } = newMaterial(shown.view);
  const { prompts = {}, ...texts } = fields;
  const names = [...Object.keys(texts).map((name) => NAMES[name]), ...Object.keys(prompts).map((role) => `${role}’s prompt`)];
  const words = names.length ? `Use the new ${new Intl.ListFormat("en-GB").format(names)} from the form` : "";
  const offer = `${shown.view.id} ${words}`;
  if (byId("material").dataset.offer !== offer) byId("use-material").checked = meant;
  byId("material").dataset.offer = offer;
  byId("material").hidden = !words;
  byId("about-material").textContent = words;
}

onShown(offerMaterial);
byId("order").addEventListener("edited", offerMaterial);

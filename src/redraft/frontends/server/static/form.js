import { byId, capital, make } from "./dom.js";
import { keep, kept } from "./kept.js";

const TEXTS = ["request", "draft", "source", "tests", "require", "guide"];
const MATERIAL = ["source", "tests", "require", "guide"];
const MOST_RESTORABLE = 20;
const ASKS = {
  report: "What should the report be about?",
  code: "What should the code do?",
  summary: "How should the source be summarised?",
  creative: "What story or poem would you like?",
  text: "What should be written?",
};
const EXAMPLES = [
  { recipe: "report", request: "Why cities plant street trees, in under 150 words." },
  { recipe: "creative", request: "A four-line poem about the last ferry home, without the word sea." },
  {
    recipe: "code",
    request: "Write fib(n), which returns the nth Fibonacci number.",
    tests: "from solution import fib\n\nassert fib(0) == 0\nassert fib(10) == 55",
  },
  {
    recipe: "text",
    request: "Make this note friendlier, in at most 50 words.",
    draft: "Your invoice is overdue. Pay it by Friday or we will suspend the account.",
  },
];

const form = byId("order");
const recipes = new Map();
/** For each recipe, the prompts that differ from its own. */
const edits = new Map();
/** The ids of the runs that were made from the form as it was last sent. */
let runs = [];
const chosen = () => recipes.get(form.elements.recipe.value);

export function setUpForm(setup) {
  for (const recipe of setup.recipes) {
    const { name } = recipe;
    const radio = make("input", { type: "radio", name: "recipe", value: name, checked: !recipes.size });
    radio.onchange = showRecipe;
    byId("recipes").append(make("label", {}, radio, capital(name)));
    recipes.set(name, recipe);
    edits.set(name, {});
  }
  for (let rounds = setup.rounds; rounds >= 0; rounds--) {
    const label = ["Draft only", "1 round"][rounds] ?? `Up to ${rounds} rounds`;
    byId("rounds").append(make("option", { value: rounds }, label));
  }
  for (const example of EXAMPLES) {
    const label = make("b", {}, capital(example.recipe));
    byId("examples").append(make("button", { onclick: () => fillOnly(example) }, label, example.request));
  }
  byId("reset-prompts").onclick = () => fill({ prompts: {}, runs });
  byId("restore").onclick = restore;
  for (const section of form.querySelectorAll("details")) {
    section.ontoggle = () => section.open && section.scrollIntoView({ block: "nearest" });
  }
  form.oninput = changed;
  load(kept("form") ?? {});
}

const isExample = (name) => EXAMPLES.some((example) => example[name] === byId(name).value);

/** The texts that are not named are emptied, since they belong to another task. */
export function fillOnly(values) {
  fill({ ...Object.fromEntries(TEXTS.map((name) => [name, ""])), ...values });
}

/** Only the fields that are named change. Whatever was typed in them can be restored. */
export function fill(values) {
  const before = contents();
  const typed = TEXTS.filter((name) => before[name].trim() && !isExample(name));
  load({ runs: [], ...values });
  const ownPrompts = Object.entries(before.edits[chosen().name]);
  const lost =
    typed.some((name) => byId(name).value !== before[name]) ||
    ownPrompts.some(([role, prompt]) => edits.get(chosen().name)[role] !== prompt);
  if (lost) keep("replaced", [...(kept("replaced") ?? []), before].slice(-MOST_RESTORABLE));
  changed();
  if ("request" in values) byId("request").focus();
}

/** What is in the form now takes the last place in the queue, so restoring loses nothing either. */
function restore() {
  const replaced = kept("replaced");
  keep("replaced", [contents(), ...replaced.slice(0, -1)]);
  load(replaced.at(-1));
}

function contents() {
  const texts = Object.fromEntries(TEXTS.map((name) => [name, byId(name).value]));
  return { ...texts, runs, recipe: chosen().name, rounds: byId("rounds").value, edits: structuredClone(Object.fromEntries(edits)) };
}

function load(values) {
  runs = values.runs ?? [];
  if (recipes.has(values.recipe)) form.elements.recipe.value = values.recipe;
  for (const name of TEXTS.filter((name) => name in values)) {
    byId(name).value = values[name];
    byId(name).closest("details")?.toggleAttribute("open", Boolean(values[name]));
  }
  for (const [name, prompts] of Object.entries(values.edits ?? {})) edits.set(name, { ...prompts });
  if (values.prompts) {
    const differing = Object.entries(values.prompts).filter(([role, prompt]) => prompt !== chosen().prompts[role]);
    edits.set(chosen().name, Object.fromEntries(differing));
  }
  if ([...byId("rounds").options].some(({ value }) => value === String(values.rounds))) byId("rounds").value = values.rounds;
  showRecipe();
}

export function readForm() {
  const { name, kind } = chosen();
  const { tests, ...others } = contents();
  return orderOf({ ...others, tests: kind === "code" ? tests : "", prompts: edits.get(name) });
}

/** The values of fields, as the server takes them. */
export function orderOf(values) {
  const order = { recipe: values.recipe, prompts: values.prompts };
  if (values.rounds !== undefined) order.rounds = Math.min(values.rounds, byId("rounds").options[0].value);
  for (const field of TEXTS) if (values[field]?.trim()) order[field] = values[field];
  order.require &&= rulesIn(order.require);
  return order;
}

const rulesIn = (text = "") => text.split("\n").map((rule) => rule.trim()).filter(Boolean);

export const describes = (view) => runs.includes(view.id);

/** Notes that the run of this id was made from the form, alone or together with an `earlier` run. */
export function markSent(id, earlier) {
  if (!earlier) runs = [id];
  else runs = describes(earlier) ? [...runs, id] : [];
  keep("sent", contents());
  changed();
}

/** Notes that the run of this id has the same material as an `earlier` one. */
export function alsoDescribes(id, earlier) {
  if (describes(earlier)) runs = [...runs, id];
  changed();
}

/**
 * The `fields` in which the form holds something new for this run. If the run was not made from the form,
 * only what was typed since the form was last sent counts. That is not `meant` for the run if it comes with
 * a new request or draft.
 */
export function newMaterial(view) {
  const now = contents();
  const sent = kept("sent") ?? { edits: {} };
  const held = rulesIn(view.form.require);
  // A rule that a follow-up replaced is still in the form, and must not come back.
  const replaced = view.parent ? rulesIn(sent.require).filter((rule) => !held.includes(rule)) : [];
  const rules = rulesIn(now.require).filter((rule) => !replaced.includes(rule));
  now.require = rules.every((rule) => held.includes(rule)) ? "" : rules.join("\n");
  const differs = (text, other = "") => text.trim() !== other.trim();
  const isNew = (text, wasSent, inRun) => text.trim() && differs(text, inRun) && (describes(view) || differs(text, wasSent));
  const names = MATERIAL.filter((name) => name !== "tests" || view.language === "python");
  const fields = Object.fromEntries(names.filter((name) => isNew(now[name], sent[name], view.form[name])).map((name) => [name, now[name]]));
  const { name, prompts } = chosen();
  for (const [role, usual] of Object.entries(prompts)) {
    const prompt = now.edits[name][role] ?? usual;
    // Another recipe's own prompts are no edit.
    if (prompt === usual && name !== view.form.recipe) continue;
    if (isNew(prompt, sent.edits[name]?.[role] ?? usual, view.form.prompts[role])) (fields.prompts ??= {})[role] = prompt;
  }
  const otherTask = ["request", "draft"].some((name) => isNew(now[name], sent[name], view.form[name]));
  return { fields, meant: describes(view) || !otherTask };
}

function showRecipe() {
  const recipe = chosen();
  byId("about-recipe").textContent = `${recipe.description}.`;
  byId("about-request").hidden = recipe.kind === "code";
  byId("for-code").hidden = recipe.kind !== "code";
  byId("draft").classList.toggle("mono", recipe.kind === "code");
  byId("prompts").replaceChildren(...Object.keys(recipe.prompts).flatMap((role) => promptField(recipe, role)));
  changed();
}

function promptField(recipe, role) {
  const edited = edits.get(recipe.name);
  const field = make("textarea", { id: `prompt-${role}`, rows: 4, value: edited[role] ?? recipe.prompts[role] });
  field.oninput = () => {
    if (field.value === recipe.prompts[role]) delete edited[role];
    else edited[role] = field.value;
  };
  return [make("label", { htmlFor: field.id }, capital(role)), field];
}

function changed() {
  keep("form", contents());
  byId("hint").hidden = true;
  byId("replaced").hidden = !kept("replaced")?.length;
  markFilled();
  form.dispatchEvent(new Event("edited"));
}

/** A folded section still counts, so it shows that it holds something. */
function markFilled() {
  for (const name of TEXTS) {
    byId(name).closest("details")?.classList.toggle("filled", Boolean(byId(name).value.trim()));
  }
  const edited = Object.keys(edits.get(chosen().name)).length > 0;
  byId("prompting").classList.toggle("filled", edited);
  byId("reset-prompts").hidden = !edited;
  byId("request").placeholder = byId("draft").value.trim() ? "How should the draft change? (optional)" : ASKS[chosen().name] ?? "";
}

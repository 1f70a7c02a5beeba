import { byId, capital, make } from "./dom.js";

const VERDICTS = {
  better: ["Better", "good"],
  same: ["Draft kept", "plain"],
  worse: ["Worse", "bad"],
  unproven: ["Unproven", "warn"],
};

/** With `against`, each other run leads to its comparison with that one. */
export function listRuns(runs, setup, against) {
  const others = runs.filter((run) => encodeURIComponent(run.id) !== against);
  const rows = others.map((run) => row(run, against ? `#/compare/${against}` : "#/runs"));
  byId("earlier-title").textContent = against ? "Compare with which run?" : "Earlier runs";
  const draw = () => {
    const wanted = byId("filter").value.trim().toLowerCase();
    const shown = rows.filter((item) => item.textContent.toLowerCase().includes(wanted));
    byId("runs").replaceChildren(...shown);
    byId("about-runs").textContent = against && !others.length ? "There is no other run yet." : remarks(runs.length, shown.length, setup);
  };
  byId("filter").hidden = !runs.length;
  byId("filter").oninput = draw;
  draw();
}

function remarks(all, shown, { saving, listed }) {
  return [
    !all && (saving ? "No runs yet. Each run is saved on this machine, and will be listed here." : "No runs are saved."),
    all && !shown && "No run matches the filter.",
    all >= listed && `These are the latest ${listed} runs.`,
    !saving && "This server was started with --no-save, so it keeps no new runs.",
  ].filter(Boolean).join(" ");
}

function row(run, place) {
  const [label, tone] = standing(run);
  const when = new Date(run.created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const facts = [capital(run.recipe), run.model, when, run.parent && (isChoice(run) ? "your choice" : "a follow-up"),  run.passed === false && "fails a required check"];
  const link = make(
    "a",
    { href: `${place}/${encodeURIComponent(run.id)}` },
    make("b", { dir: "auto" }, run.request || "From a draft or a source"),
    make("span", { className: `badge ${tone}` }, label),
    make("span", { className: "hint" }, facts.filter(Boolean).join(" · ")),
  );
  return make("li", {}, link);
}

const isChoice = (run) => run.stop_reason === "done" && !run.usage.calls;

function standing(run) {
  if (run.running) return ["Running", "plain"];
  if (run.stop_reason === "error") return ["Failed", "bad"];
  if (run.stop_reason === "interrupted" || !run.stop_reason) return ["Interrupted", "warn"];
  return VERDICTS[run.verdict] ?? ["No draft", "bad"];
}

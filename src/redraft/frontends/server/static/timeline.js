import { byId, make } from "./dom.js";

const NEAR = 120;
const SILENT_SECONDS = 3;

/** Draws the rounds of a run as its updates arrive. */
export class Timeline {
  #round;
  #step;
  /** The call under way: its `model`, when it was last `heard`, and whether it has begun to answer. */
  #call;

  constructor() {
    byId("timeline").replaceChildren();
    byId("spent").textContent = "";
  }

  show(update) {
    // The page follows the run only for a reader who is at its end already.
    const following = byId("timeline").offsetParent && !this.isBeingRead() && !isTyping();
    this[update.kind]?.(update);
    if (following && below() > 0) scrollBy(0, below());
  }

  /** Whether the user has scrolled back, or selected something. */
  isBeingRead() {
    const selection = getSelection();
    return below() >= NEAR || (!selection.isCollapsed && byId("timeline").contains(selection.anchorNode));
  }

  tick() {
    if (!this.#call) return;
    const { model, heard, answering, note } = this.#call;
    const seconds = Math.round((Date.now() - heard) / 1000);
    const wait = answering ? `Nothing more from ${model}` : `Waiting for ${model} to answer`;
    note.textContent = seconds >= SILENT_SECONDS ? `${wait}: ${seconds} s` : answering ? "" : wait;
  }

  stop() {
    this.#call?.note.remove();
    this.#call = null;
    this.#step?.classList.remove("active");
  }

  step({ round, label, asks }) {
    if (this.#round?.dataset.name !== round) {
      this.#round = make("article", { className: "card round-card" }, make("h3", {}, round), make("ol"));
      this.#round.dataset.name = round;
      byId("timeline").append(this.#round);
    }
    this.#step = make("li", { className: "active" }, make("h4", {}, label));
    this.#step.dataset.asks = asks;
    this.#round.querySelector("ol").append(this.#step);
    byId("status").textContent = `${round}: ${label.toLowerCase()}`;
  }

  call({ model }) {
    const label = (this.#step.firstChild.textContent = this.#step.dataset.asks);
    byId("status").textContent = `${this.#round.dataset.name}: ${label.toLowerCase()}`;
    this.#call = { model, heard: Date.now(), note: make("p", { className: "hint waiting" }) };
    this.#step.firstChild.after(this.#call.note);
    this.tick();
  }

  text({ text }) {
    Object.assign(this.#call, { heard: Date.now(), answering: true });
    this.tick();
    if (text) this.#written().append(text);
  }

  outcome({ label, spent, text, code, checks, said, trouble }) {
    this.stop();
    this.#step.firstChild.textContent = label;
    byId("spent").textContent = ` · ${spent}`;
    if (text) {
      this.#written().textContent = text;
      this.#written().classList.toggle("mono", code);
    }
    if (checks?.length) this.#step.append(make("ul", { className: "findings" }, ...checks.map(finding)));
    else if (checks) this.#step.append(make("p", { className: "hint" }, "Nothing was required of this version."));
    if (said) this.#step.append(make("ul", { className: "opinions" }, ...said.map((line) => make("li", {}, line))));
    if (trouble) this.#step.append(make("p", { className: "hint" }, trouble));
  }

  verdict({ title, tone, reason }) {
    if (!this.#round) return;
    this.#round.firstChild.append(make("span", { className: `badge ${tone}` }, title));
    this.#round.append(make("p", { className: `ruling ${tone}` }, reason));
  }

  #written() {
    const found = this.#step.querySelector(".written");
    return found ?? this.#step.appendChild(make("div", { className: "written", dir: "auto" }));
  }
}

const below = () => byId("timeline").getBoundingClientRect().bottom - innerHeight + 24;
const isTyping = () => document.activeElement.matches("textarea");

function finding({ name, tone, sign, detail }) {
  const badge = make("span", { className: `badge ${tone}` }, `${sign} ${name}`);
  return make("li", { className: tone }, badge, tone !== "good" && detail);
}

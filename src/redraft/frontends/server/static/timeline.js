import { byId, make } from "./dom.js";

const NEAR = 120;

/** Draws the rounds of a run as its updates arrive. */
export class Timeline {
  #round;
  #step;

  constructor() {
    byId("timeline").replaceChildren();
    byId("spent").textContent = "";
  }

  show(update) {
    const box = byId("timeline");
    const below = () => box.getBoundingClientRect().bottom - innerHeight + 24;
    // The page follows the run only for a reader who is at its end already.
    const following = box.offsetParent && below() < NEAR;
    this[update.kind]?.(update);
    if (following && below() > 0) scrollBy(0, below());
  }

  stop() {
    this.#step?.classList.remove("active");
  }

  step({ round, label }) {
    if (this.#round?.dataset.name !== round) {
      this.#round = make("article", { className: "card round-card" }, make("h3", {}, round), make("ol"));
      this.#round.dataset.name = round;
      byId("timeline").append(this.#round);
    }
    this.#step = make("li", { className: "active" }, make("h4", {}, label));
    this.#round.querySelector("ol").append(this.#step);
    byId("status").textContent = `${round}: ${label.toLowerCase()}`;
  }

  text({ text }) {
    this.#written().append(text);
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
    this.#round.firstChild.append(make("span", { className: `badge ${tone}` }, title));
    this.#round.append(make("p", { className: `ruling ${tone}` }, reason));
  }

  #written() {
    const found = this.#step.querySelector(".written");
    return found ?? this.#step.appendChild(make("div", { className: "written", dir: "auto" }));
  }
}

function finding({ name, tone, sign, detail }) {
  const badge = make("span", { className: `badge ${tone}` }, `${sign} ${name}`);
  return make("li", { className: tone }, badge, tone !== "good" && detail);
}

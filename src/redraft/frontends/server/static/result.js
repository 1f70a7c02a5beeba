import { byId } from "./dom.js";
import { fill } from "./form.js";

export function showResult(view, title) {
  byId("result-title").textContent = title;
  byId("copied").textContent = "";
  // The only markup that the page takes from the server, whose templates have escaped every text in it.
  byId("receipt").innerHTML = view.receipt;
  leadWithTheText(byId("receipt"));
  byId("copy").hidden = byId("reuse").hidden = !view.text;
  byId("copy").onclick = () => copy(view.text);
  byId("reuse").onclick = () => fill({ recipe: view.recipe, draft: view.text });
}

/** A receipt puts the evidence first. Here the reader came for the text. */
function leadWithTheText(receipt) {
  const text = receipt.querySelector(".redraft > section:has(> .prose, > .listing, > details > :is(.prose, .listing))");
  if (text) receipt.querySelector(".glance")?.after(text);
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    byId("copied").textContent = "Copied";
  } catch {
    byId("copied").textContent = "The browser would not copy. Select the text instead.";
  }
}

import { keep, kept } from "./kept.js";

const LOST = "The server cannot be reached. Check that redraft serve is still running, then try again.";

let token = "";
let accepted = false;

export class Locked extends Error {}

/** The token is kept for this tab only. */
export function useToken(given) {
  token = given ?? (token || kept("token") || "");
  keep("token", token);
  return token;
}

/** A new tab gets the token from one that is open, so that it need never be stored on disk. */
export function shareToken(onGiven) {
  const tabs = new BroadcastChannel("token");
  tabs.onmessage = ({ data }) => {
    if (!data && accepted) tabs.postMessage(token);
    if (!data || accepted || data === token) return;
    useToken(data);
    onGiven();
  };
  useToken();
  tabs.postMessage("");
}

export function takeTokenFromLink() {
  const found = /[#?&]token=([^&#]+)/.exec(location.href);
  if (found) history.replaceState(null, "", "/");
  return found && useToken(found[1]);
}

async function send(path, options = {}) {
  if (!/^[!-~]+$/.test(token)) throw new Locked();
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(`/page/${path}`, { ...options, headers }).catch(lost);
  accepted = response.status !== 401;
  if (!accepted) throw new Locked();
  if (!response.ok) throw new Error((await response.json().catch(lost)).error.message);
  return response;
}

function lost() {
  throw new Error(LOST);
}

export const get = async (path) => (await send(path)).json().catch(lost);

const posting = (data) => ({ method: "POST", body: JSON.stringify(data, (_, value) => value?.toWellFormed?.() ?? value) });

export const post = async (path, data) => (await send(path, posting(data))).json().catch(lost);

/** The updates of a new run. The last is its receipt; any other ending throws. */
export async function* run(order) {
  const response = await send("runs", posting(order));
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader.read().catch(lost);
    if (done) lost();
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines.filter((line) => line.startsWith("data: "))) {
      const update = JSON.parse(line.slice(6));
      if (update.error) throw new Error(update.error.message);
      yield update;
      if (update.kind === "done") return;
    }
  }
}

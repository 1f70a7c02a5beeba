import { keep, kept } from "./kept.js";

const LOST = "The server cannot be reached. Check that redraft serve is still running, then try again.";

const tabs = new BroadcastChannel("token");
let token = "";
let accepted = false;

export class Locked extends Error {}

/** The token is kept for this tab only. */
export function useToken(given) {
  token = given ?? (token || kept("token") || "");
  keep("token", token);
  return token;
}

/**
 * Tabs pass the token to each other, so that it need never be stored on disk. A tab may be older than the
 * server, so what it offers is taken only once the server has accepted it.
 */
export function listenForTokens(onGiven) {
  tabs.onmessage = async ({ data: offered }) => {
    if (!offered) return accepted && offerToken();
    if (offered === token) return;
    const response = await fetch("/page/setup", { headers: headersWith(offered) }).catch(() => null);
    if (!response?.ok || offered === token) return;
    useToken(offered);
    onGiven();
  };
}

export const offerToken = () => tabs.postMessage(token);
export const askForToken = () => tabs.postMessage("");

export function takeTokenFromLink() {
  const found = /[#?&]token=([^&#]+)/.exec(location.href);
  if (found) history.replaceState(null, "", "/");
  return found && useToken(found[1]);
}

const headersWith = (token) => ({ Authorization: `Bearer ${token}`, "Content-Type": "application/json" });

async function send(path, options = {}) {
  const used = token;
  if (!/^[!-~]+$/.test(used)) throw new Locked();
  const response = await fetch(`/page/${path}`, { ...options, headers: headersWith(used) }).catch(lost);
  // Another tab has passed on the right token in the meantime.
  if (response.status === 401 && used !== token) return send(path, options);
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

export const file = async (path, data) => (await send(path, posting(data))).blob().catch(lost);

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

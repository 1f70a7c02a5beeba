const LOST = "The server cannot be reached. Check that redraft serve is still running, then try again.";

let token = "";

export class Locked extends Error {}

/** The token is kept for this tab only. A browser that forbids storage keeps it until the next reload. */
export function useToken(given) {
  token = given ?? token;
  try {
    token ||= sessionStorage.getItem("token") ?? "";
    sessionStorage.setItem("token", token);
  } catch {}
  return token;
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
  if (response.status === 401) throw new Locked();
  if (!response.ok) throw new Error((await response.json().catch(lost)).error.message);
  return response;
}

function lost() {
  throw new Error(LOST);
}

export const get = async (path) => (await send(path)).json().catch(lost);

export const cancel = (id) => send(`runs/${id}/cancel`, { method: "POST" });

/** The updates of a new run. The last is its receipt; any other ending throws. */
export async function* run(order) {
  const body = JSON.stringify(order, (_, value) => value?.toWellFormed?.() ?? value);
  const response = await send("runs", { method: "POST", body });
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

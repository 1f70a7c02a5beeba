/** What this tab remembers across a reload. Where the browser stores nothing, it lasts until then. */
const memory = new Map();

export function keep(key, value) {
  memory.set(key, value);
  try {
    if (value) sessionStorage.setItem(key, JSON.stringify(value));
    else sessionStorage.removeItem(key);
  } catch {}
}

export function kept(key) {
  try {
    return memory.has(key) ? memory.get(key) : JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

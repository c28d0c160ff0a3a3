// The JSON API. The token is kept by this tab alone: a cookie would go to every port of this host.

const TOKEN = "graphmem token";

export class Failure extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function send(method, path, body, token = sessionStorage.getItem(TOKEN)) {
  let response;
  try {
    response = await fetch(`/api${path}`, {
      method,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      referrerPolicy: "strict-origin", // Under "no-referrer" a browser may send "Origin: null".
    });
  } catch {
    throw new Failure("Your memory cannot be reached. Is graphmem ui still running?", 0);
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? "Something went wrong. The terminal has the details.";
  throw new Failure(message, response.status);
}

const json = (method) => async (path, body) => (await send(method, path, body)).json();
export const [get, post, put] = ["GET", "POST", "PUT"].map(json);

/** Takes the token, or the ticket that buys it, out of the address bar. */
export async function signIn() {
  const [, kind, secret] = location.hash.match(/^#(token|ticket)=([\w-]+)/) ?? [];
  if (!kind) return;
  history.replaceState(null, "", "/");
  const bought = async () => (await (await send("POST", "/session", {}, secret)).json()).token;
  sessionStorage.setItem(TOKEN, kind === "token" ? secret : await bought());
}

/** Wraps a loader so that an answer which a later one has overtaken is never drawn. */
export function latest(load, draw) {
  let turn = 0;
  return async (...given) => {
    const mine = ++turn;
    const loaded = await load(...given);
    if (mine === turn) draw(loaded);
  };
}

/** The first `wanted` entries or more of a list that comes in pages. */
export async function pages(load, field, wanted) {
  const found = await load(0);
  while (found[field].length < Math.min(wanted, found.total)) {
    const next = await load(found[field].length);
    found[field].push(...next[field]);
    found.total = next.total;
  }
  return found;
}

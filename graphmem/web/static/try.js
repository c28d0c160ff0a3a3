// Trying a request. All that the graph shows is also written out.

import { get, latest, post } from "./api.js";
import { button, byId, clipped, count, day, el, empty, fill, words } from "./dom.js";
import { drawGraph } from "./graph.js";
import { action, announce, changed, hideToast, report } from "./notices.js";

const EXAMPLES = [
  "Which flowers make a good centerpiece?",
  "Give me a recipe for macarons.",
  "Can I take aspirin for a headache?",
];
const SEVERITIES = { critical: "Serious risk", warning: "Take care" };
const NO_WARNING = "That does not mean it is safe: not every risk is known.";

let request = "";
const unfolded = new Set();

function folded(name, summary, ...content) {
  const ontoggle = ({ target }) => (target.open ? unfolded.add(name) : unfolded.delete(name));
  const attributes = { open: unfolded.has(name) ? "" : null, ontoggle };
  return el("details.card", attributes, el("summary", { "data-key": name }, summary), content);
}

function path({ stops, text }) {
  const joint = (link, place) =>
    place === stops.length - 1 ? `, and ${link} ` : `${place ? ", which" : ""} ${link} `;
  const stop = ({ label, link }, place) => el("li", {}, words(label, "b"), joint(link, place));
  return el("ol.path", { "aria-label": "Why" }, stops.map(stop), el("li", {}, words(text, "q")));
}

function warning(trail) {
  const { alert, severity, reason, stops, hazards } = trail;
  const thing = stops[0].label;
  async function dismiss() {
    const { receipt } = await post(`/alerts/${alert}/dismiss`);
    await changed(`This memory will no longer raise a warning about ${clipped(thing)}.`, receipt);
  }
  return el(
    `li.card.alert.${severity}`,
    {},
    el("h3", {}, el(`span.tag.${severity}`, {}, SEVERITIES[severity]), " ", words(reason)),
    path(trail),
    hazards.length > 1 && el("p.meta", {}, words(`To avoid: ${hazards.join(", ")}.`)),
    button(`Stop this warning about ${clipped(thing, 30)}`, action(dismiss), {
      style: "link",
      key: `dismiss ${alert}`,
    }),
  );
}

function result({ alerts, shown, notes }) {
  const item = ({ text, at, role, via, stops }) => {
    const why = via === "profile" ? "Shown with every request" : "Seems related";
    const who = role === "user" ? "" : " · Not said by you";
    const meta = el("p.meta", {}, `${why} · ${day(at)}${who}`);
    const said = stops.length ? path({ stops, text }) : words(text, "p");
    return el("li.row", {}, el("div.what", {}, said, meta));
  };
  return [
    notes.map((note) => el("p.banner", {}, note)),
    el("h2", {}, alerts.length ? count(alerts.length, "warning") : "No warning"),
    alerts.length ? el("ul.alerts", {}, alerts.map(warning)) : el("p.lead", {}, NO_WARNING),
    shown.length > 0 &&
      folded(
        "shown",
        `What else your assistant would be shown (${shown.length})`,
        el("ul", {}, shown.map(item)),
      ),
  ];
}

function watchList({ trails, facts }) {
  const byFact = [...Map.groupBy(trails, ({ fact }) => fact).values()];
  const row = (listed) => {
    const things = listed.map(({ stops }) => stops[0].label).join(", ");
    const meta = el("p.meta", {}, words(`Watches for things such as: ${things}.`));
    return el("li.row", {}, el("div.what", {}, words(listed[0].text, "p"), meta));
  };
  const part = facts > byFact.length ? ` (${byFact.length} of ${facts.toLocaleString()})` : "";
  return folded("watched", `Important memories, and what they watch for${part}`, el("ul", {}, byFact.map(row)));
}

async function load() {
  const refused = (error) => (error.status === 409 ? { refusal: error.message } : Promise.reject(error));
  return Promise.all([get("/watched"), request && post("/try", { request }).catch(refused)]);
}

function draw([watched, trial]) {
  const raised = trial.alerts ?? [];
  const hasGraph = watched.trails.length + raised.length > 0;
  byId("map").hidden = !hasGraph;
  fill(
    byId("trial"),
    trial && (trial.refusal ? el("p.banner", {}, trial.refusal) : result(trial)),
    watched.trails.length > 0 && watchList(watched),
    !hasGraph &&
      !trial &&
      empty("Nothing is at stake yet", "Add a memory such as “I have a cat”, and ask about flowers."),
  );
  if (hasGraph) drawGraph({ watched: watched.trails, raised, request }).catch(report);
}

export const show = latest(load, draw);

async function ask(text) {
  request = byId("request").value = text.trim();
  hideToast();
  byId("try-view").ariaBusy = "true";
  await show().finally(() => (byId("try-view").ariaBusy = null));
  const said = [...byId("trial").querySelectorAll(".banner, h2, h3, .lead")];
  announce(said.map((node) => node.textContent).join(". "));
}

byId("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  ask(byId("request").value).catch(report);
});
fill(
  byId("examples"),
  EXAMPLES.map((text) => button(text, action(() => ask(text)), { style: "chip" })),
);

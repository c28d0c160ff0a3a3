// The log, by day.

import { get, latest, pages } from "./api.js";
import { button, byId, chips, count, day, el, empty, fill, hour, words } from "./dom.js";
import { action, announce, undo } from "./notices.js";

const KINDS = [["", "All"], ["forgotten", "Forgotten"], ["changed", "Changed"], ["used", "Used"]];

let kind = "";
let wanted = 1;

const entry = ({ id, at, summary, quotes, more, undoable, undone }) =>
  el(
    "li.row.entry",
    {},
    el("time.meta", { datetime: at }, hour(at)),
    el(
      "div.what",
      {},
      el("p", {}, summary, " ", undone && el("span.tag.quiet", {}, "Undone")),
      quotes.map((text) => words(text, "blockquote")),
      more > 0 && el("p.meta", {}, `and ${more.toLocaleString()} more`),
    ),
    undoable &&
      button("Undo", action(() => undo(id)), {
        style: "small",
        key: `undo ${id}`,
        "aria-label": `Undo: ${summary}`,
      }),
  );

function draw({ entries, total }) {
  const choose = (value) =>
    action(async () => {
      [kind, wanted] = [value, 1];
      await show();
    })();
  async function more() {
    wanted = entries.length + 1;
    await show();
  }
  const days = [...Map.groupBy(entries, ({ at }) => day(at))].map(([name, listed]) =>
    el("div.group", {}, el("h2", {}, name), el("ul.card", {}, listed.map(entry))),
  );
  const what = kind ? `Nothing has been ${kind}` : "Nothing has happened yet";
  chips(byId("log-filters"), KINDS, kind, choose);
  fill(
    byId("log"),
    total ? days : empty(what, "When that changes, you will see here when and why."),
    total > entries.length && button("Show older", action(more), { key: "more" }),
  );
  if (byId("log-filters").contains(document.activeElement)) announce(count(total, "entry", "entries"));
}

const page = (offset) => get(`/log?offset=${offset}${kind && `&kind=${kind}`}`);

export const show = latest(() => pages(page, "entries", wanted), draw);

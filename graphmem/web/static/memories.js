// The list of memories.

import { get, latest, post } from "./api.js";
import {
  button, byId, byKey, chips, clipped, count, day, el, empty, fill, iconButton, whenTyped, words,
} from "./dom.js";
import { add, correct, edit, explain, isPast, remove } from "./editing.js";
import { action, announce, report } from "./notices.js";

const FIRST = 20; // Of each group, so that a thousand memories are as quick to draw as ten.
const STEP = 100;
const STAKES = ["critical", "high", "low"];
const FILTERS = {
  all: ["All", (fact) => !isPast(fact)],
  important: ["Important", (fact) => !isPast(fact) && fact.stakes !== "low"],
  pinned: ["Pinned", (fact) => !isPast(fact) && fact.pinned],
  past: ["Past", isPast],
};
const PAST = {
  ended: "No longer true",
  superseded: "Changed since",
  expired: "Forgotten",
  merged: "Merged with another",
};

let known, found;
let filter = "all";
const limits = new Map();

function dates({ since, until, status }) {
  if (!until || status === "unconfirmed") return day(since);
  return `${day(since)}, ${status === "current" ? "expected until" : "until"} ${day(until)}`;
}

function row(fact) {
  const past = isPast(fact);
  const control = (name) => ({ key: `${name} ${fact.id}`, about: fact.text });
  const tag = (style, text) => el(`span.tag.${style}`, {}, text);
  const correction = (label, verb) =>
    button(label, action(() => correct(fact, verb)), {
      style: "small",
      key: `${verb} ${fact.id}`,
      "aria-label": `${label}: ${clipped(fact.text)}`,
    });
  const pin = action(() => correct(fact, fact.pinned ? "unpin" : "pin"));
  return el(
    "li.row",
    {},
    el(
      "div.what",
      {},
      words(fact.text, "p"),
      el(
        "p.meta",
        {},
        past && tag("quiet", PAST[fact.status]),
        !past && fact.stakes !== "low" && tag("warning", "Important"),
        !past && fact.pinned && tag("accent", "Pinned"),
        fact.fading && tag("quiet", "Fading"),
        !fact.changeable && tag("quiet", "Read-only"),
        fact.meaning && [words(fact.meaning), " · "],
        el("span.when", {}, dates(fact)),
      ),
      fact.changeable &&
        fact.status === "unconfirmed" &&
        el("p.buttons", {}, correction("Still true", "confirm"), correction("No longer true", "end")),
    ),
    el(
      "div.actions",
      {},
      iconButton("info", "Details", action(() => explain(fact)), control("details")),
      fact.changeable && [
        !past && iconButton("pin", "Pin", pin, { ...control("pin"), "aria-pressed": fact.pinned }),
        iconButton("edit", "Edit", action(() => edit(fact)), control("edit")),
        iconButton("trash", "Delete", action(() => remove(fact)), control("delete")),
      ],
    ),
  );
}

function group([name, facts]) {
  if (!facts.length) return null;
  const limit = limits.get(name) ?? FIRST;
  const left = facts.length - limit;
  function more() {
    limits.set(name, limit + STEP);
    draw();
    byKey(`details ${facts[limit].id}`).focus();
  }
  const label = `Show ${Math.min(left, STEP)} more`;
  return el(
    "div.group",
    {},
    el("h2", {}, name, " ", el("span.number", {}, facts.length.toLocaleString())),
    el(
      "div.card",
      {},
      el("ul", { "aria-label": name }, facts.slice(0, limit).map(row)),
      left > 0 && button(label, more, { style: "more", key: `more ${name}` }),
    ),
  );
}

/** Pairs of a heading and its facts. A search also looks in the past. */
function groups() {
  const fits = FILTERS[filter][1];
  if (found) {
    const facts = new Map(known.facts.map((fact) => [fact.id, fact]));
    const listed = (ids, test) => ids.map((id) => facts.get(id)).filter((f) => f && test(f));
    return [
      ["Matches", listed(found.exact, fits)],
      ["In the past", filter === "all" ? listed(found.exact, isPast) : []],
      ["Possibly related", listed(found.similar, fits)],
    ];
  }
  const facts = known.facts.filter(fits);
  facts.sort((a, b) => STAKES.indexOf(a.stakes) - STAKES.indexOf(b.stakes));
  const heading = (fact) => (fact.status === "unconfirmed" ? "Is this still true?" : fact.group);
  const names = ["Is this still true?", ...known.groups];
  return names.map((name) => [name, facts.filter((fact) => heading(fact) === name)]);
}

function nothing() {
  if (found) return empty("No memory matches", "Try other words, or search your chats.");
  if (known.facts.length) return empty("Nothing here", "No memory is of this kind.");
  return empty(
    "Nothing is remembered yet",
    "What you tell your assistant about yourself will appear here. You can also add it yourself.",
  );
}

function draw() {
  const choices = Object.entries(FILTERS).map(([value, [label, test]]) => [
    value,
    [label, " ", el("span.number", {}, known.facts.filter(test).length.toLocaleString())],
  ]);
  chips(byId("memory-filters"), choices, filter, (value) => {
    filter = value;
    draw();
    announceCount();
  });
  byId("memory-tools").hidden = !known.facts.length && !found;
  const drawn = groups().map(group).filter(Boolean);
  fill(byId("facts"), drawn.length ? drawn : nothing());
}

function announceCount() {
  announce(count(groups().flatMap(([, facts]) => facts).length, "memory", "memories"));
}

export const show = latest(
  () => {
    const query = byId("search").value.trim();
    byId("facts").ariaBusy = "true";
    const loading = Promise.all([get("/facts"), query && post("/facts/search", { query })]);
    return loading.finally(() => (byId("facts").ariaBusy = null));
  },
  (loaded) => {
    [known, found] = loaded;
    draw();
  },
);

byId("add").addEventListener("click", action(add));
whenTyped(byId("search"), () => show().then(announceCount, report));

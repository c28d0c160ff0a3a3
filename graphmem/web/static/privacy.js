// The pause, consent, downloads and the reset; and the banners that they put on every section.

import { post, put, send } from "./api.js";
import { button, byId, count, el, fill } from "./dom.js";
import { erase } from "./erase.js";
import { action, changed, toast } from "./notices.js";

const CHOICES = {
  allowed: ["accent", "Allowed"],
  allowed_here: ["accent", "Allowed on this page only"],
  undecided: ["quiet", "Not decided, so not kept"],
  refused: ["quiet", "Not kept"],
  forbidden: ["quiet", "Not allowed by your administrator"],
};
const OFF = {
  paused: "Memory is paused. Your assistant neither saves nor sees anything.",
  incognito: "This page was opened incognito. You can look and delete, but not add or change.",
  switched_off: "Your administrator has switched memory off. You can still look and delete.",
};

async function setPaused(paused) {
  await put("/pause", { paused });
  await changed(paused ? "Memory is paused." : "Memory is back on.");
}

async function allow({ category, label }) {
  await post(`/consent/${category}`);
  await changed(`Memories about ${label.toLowerCase()} are now kept.`);
}

const refuse = ({ category, label }) =>
  erase(
    { what: "category", category },
    {
      title: `Keep nothing about ${label.toLowerCase()}?`,
      note: "Your assistant will not be warned of the risks that come with it, in any space. ",
      confirm: "Stop and erase",
      done: `Nothing about ${label.toLowerCase()} is kept from now on.`,
    },
  );

const reset = () =>
  erase(
    { what: "everything" },
    {
      title: "Erase everything?",
      sure: "Yes, erase all my memories and chats",
      confirm: "Erase everything",
      done: "Everything was erased.",
    },
  );

async function download(extension) {
  const href = URL.createObjectURL(await (await send("GET", `/export.${extension}`)).blob());
  el("a", { href, download: `memory.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  toast("The download has started. It is not encrypted, so keep it somewhere private.");
}

const setting = (name, text, ...controls) =>
  el(
    "li.row.setting",
    {},
    el("div.what", {}, el("p.name", {}, name), el("p.meta", {}, text)),
    el("div.buttons", {}, controls),
  );

const group = (heading, ...rows) =>
  el("div.group", {}, el("h2", {}, heading), el("ul.card", {}, rows));

function topic(consent) {
  const { category, label, examples, choice } = consent;
  const [style, standing] = CHOICES[choice];
  const choose = (text, act, name) =>
    button(text, action(() => act(consent)), {
      style: "small",
      key: `${name} ${category}`,
      "aria-label": `${text}: ${label}`,
    });
  return setting(
    [label, " ", el(`span.tag.${style}`, {}, standing)],
    examples,
    !["allowed", "forbidden"].includes(choice) && choose("Allow", allow, "allow"),
    choice !== "refused" && choose("Don’t keep", refuse, "refuse"),
  );
}

export function show({ paused, consent, retention_days }) {
  const small = (label, work, style = "small") => button(label, action(work), { style, key: label });
  const pause = button("", action(() => setPaused(!paused)), {
    style: "switch",
    key: "pause",
    role: "switch",
    "aria-checked": paused,
    "aria-label": "Pause memory",
  });
  fill(
    byId("settings"),
    group(
      "Memory",
      setting("Pause memory", "Everything is kept, but nothing is saved or recalled.", pause),
      retention_days !== null &&
        setting(`Kept for ${count(retention_days, "day")}`, "Your administrator has set this."),
    ),
    group("Sensitive topics", consent.map(topic)),
    group(
      "Your data",
      setting(
        "Download a copy",
        "As a page to read, or as a backup that can be restored.",
        small("Download to read", () => download("md")),
        small("Download a backup", () => download("json")),
      ),
      setting(
        "Start again",
        "Erases all your memories and chats here. Your choices above stay.",
        small("Erase everything", reset, "small.wary"),
      ),
    ),
  );
}

export function showBanners({ status, consent }) {
  const banner = (text, ...controls) =>
    el("div.banner", {}, el("p", {}, text), el("div.buttons", {}, controls));
  const control = (label, work, key) => button(label, action(work), { style: "small", key });
  const about = ({ label }) => `Something you said about ${label.toLowerCase()} was not kept`;
  fill(
    byId("banners"),
    OFF[status] &&
      banner(OFF[status], status === "paused" && control("Resume", () => setPaused(false), "resume")),
    consent.map((topic) => [
      topic.asked &&
        banner(
          `${about(topic)}, so your assistant may miss a risk. Keep such things?`,
          control("Allow", () => allow(topic), `yes ${topic.category}`),
          control("Don’t keep", () => refuse(topic), `no ${topic.category}`),
        ),
      topic.to_repeat && banner(`${about(topic)} before you allowed it. Please add it again.`),
    ]),
  );
}

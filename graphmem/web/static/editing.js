// The dialogs that add a memory, reword it, and tell its story.

import { get, post, put } from "./api.js";
import { ask } from "./dialog.js";
import { button, clipped, count, day, el, words } from "./dom.js";
import { erase } from "./erase.js";
import { changed } from "./notices.js";

const CORRECTED = {
  pin: "Pinned. It will not fade.",
  unpin: "Unpinned.",
  confirm: "Marked as true today.",
  end: "Marked as no longer true. You can find it under Past.",
};

export const isPast = (fact) => !["current", "unconfirmed"].includes(fact.status);

export async function correct(fact, correction) {
  const { receipt } = await post(`/facts/${fact.id}/${correction}`);
  await changed(CORRECTED[correction], receipt);
}

export const remove = (fact) =>
  erase({ what: "fact", id: fact.id }, { title: "Delete this memory?", done: "Deleted." });

/** Resolves to whether the user gave it. */
async function askConsent(categories) {
  const { consent } = await get("/state");
  const asked = consent.filter(({ category }) => categories.includes(category));
  const topics = new Intl.ListFormat("en").format(asked.map(({ label }) => label.toLowerCase()));
  return ask({
    title: `Allow memories about ${topics}?`,
    body: [
      el("p", {}, "This is sensitive, so it is kept only if you allow it."),
      el("p.muted", {}, "That holds for your chats too, until you change it under Privacy."),
    ],
    cancel: "Don’t save it",
    confirm: "Allow and save",
    async submit() {
      for (const { category } of asked) await post(`/consent/${category}`);
      return true;
    },
  });
}

function write({ title, label, hint, text = "", longest, save }) {
  const box = el("textarea", {
    id: "words",
    rows: 3,
    required: "",
    maxlength: longest,
    dir: "auto",
    spellcheck: "false", // Some browsers send what they check to a server.
    "aria-describedby": "hint",
    onkeydown(event) {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      box.form.requestSubmit();
    },
  });
  box.value = text;
  return ask({
    title,
    body: [el("label", { for: "words" }, label), box, el("p.muted", { id: "hint" }, hint)],
    confirm: "Save",
    async submit() {
      if (!box.value.trim()) throw new Error("Write a few words first.");
      return save({ text: box.value });
    },
  });
}

function summary({ facts, ended, notes }, otherwise) {
  const quoted = (list) =>
    list.length > 1 ? count(list.length, "memory", "memories") : `“${clipped(list[0].text)}”`;
  const parts = [
    facts.length && `Saved ${quoted(facts)}`,
    ended.length && `Moved to Past: ${quoted(ended)}`,
  ].filter(Boolean);
  return [parts.join(" · ") || otherwise, ...notes].join(" ");
}

async function saveNew(body) {
  const saved = await post("/facts", body);
  if (!saved.needs_consent.length) return saved;
  // Taken back while the user decides, so that the words are saved whole or not at all.
  if (saved.receipt) await post(`/receipts/${saved.receipt}/undo`);
  if (!(await askConsent(saved.needs_consent))) throw new Error("Nothing was saved.");
  return post("/facts", body);
}

export async function add() {
  const saved = await write({
    title: "Add a memory",
    label: "What should your assistant know?",
    hint: "Say it as you would to a person: “I have a cat”, or “My son is allergic to peanuts”.",
    longest: 10000,
    save: saveNew,
  });
  if (!saved) return;
  const noFact = "No memory was found in that. It is kept under Chats, and raises no warnings.";
  await changed(summary(saved, saved.notes.length ? "No memory was added." : noFact), saved.receipt);
}

export async function edit(fact) {
  async function save(body) {
    let saved = await put(`/facts/${fact.id}`, body);
    if (saved.needs_consent.length && (await askConsent(saved.needs_consent))) {
      saved = await put(`/facts/${fact.id}`, body);
    }
    if (!saved.receipt) throw new Error(["Nothing was changed.", ...saved.notes].join(" "));
    return saved;
  }
  const saved = await write({
    title: "Edit this memory",
    label: "In your words",
    hint: "The new words also replace the old ones in the chat where you said them.",
    text: fact.text,
    longest: 2000,
    save,
  });
  if (saved) await changed(summary(saved, "Saved."), saved.receipt);
}

export async function explain({ id }) {
  const { fact, why_shown, said, versions } = await get(`/facts/${id}`);
  const entry = (term, ...details) => [el("dt", {}, term), el("dd", {}, details)];
  const place = ({ at, where }) => el("p", {}, `${day(at)} · `, words(where));
  const version = ({ text, kept_until }) =>
    el("p", {}, words(text), el("span.muted", {}, ` Kept until ${day(kept_until)}.`));
  const redact = () =>
    erase(
      { what: "versions", id },
      { title: "Erase the earlier wording?", confirm: "Erase", done: "Erased." },
    );
  const next = await ask({
    title: "About this memory",
    cancel: "Close",
    body: (close) => [
      words(fact.text, "blockquote"),
      el(
        "dl",
        {},
        entry("Understood as", words(fact.meaning ?? "Just these words. It raises no warnings.")),
        entry("When you said it", said.length ? said.map(place) : day(fact.since)),
        entry(
          "When it is shown",
          why_shown ? `With every request, if there is room. ${why_shown}` : "When it is relevant.",
        ),
        versions.length > 0 && entry("Earlier wording", versions.map(version)),
      ),
      fact.changeable &&
        el(
          "div.buttons",
          {},
          button(isPast(fact) ? "True again" : "Still true", () =>
            close(() => correct(fact, "confirm")),
          ),
          !isPast(fact) && button("No longer true", () => close(() => correct(fact, "end"))),
          versions.length > 0 && button("Erase earlier wording", () => close(redact)),
        ),
    ],
  });
  await next?.();
}

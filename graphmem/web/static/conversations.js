// The stored conversations. Each loads its messages when it is opened.

import { latest, pages, post } from "./api.js";
import {
  button, byId, clipped, count, day, el, empty, fill, hour, iconButton, whenTyped, words,
} from "./dom.js";
import { erase } from "./erase.js";
import { action, announce, report } from "./notices.js";

const SPEAKERS = { user: "You", assistant: "Assistant", tool: "A tool" };

let wanted = 1;
const open = new Map(); // How many messages of each open conversation are wanted.

function message({ id, role, text, at, clipped: isClipped }) {
  const remove = () =>
    erase({ what: "message", id }, { title: "Delete this message?", done: "Deleted." });
  return el(
    "li.row.message",
    { "data-role": role },
    el(
      "div.what",
      {},
      el("p.meta", {}, el("b", {}, SPEAKERS[role] ?? role), `${day(at)}, ${hour(at)}`),
      words(text, "p"),
      isClipped && el("p.meta", {}, "This is only the start. A download has all of it."),
    ),
    iconButton("trash", "Delete message", action(remove), { key: `delete ${id}`, about: text }),
  );
}

function conversation({ name, title, excerpt, messages, last_at, loaded }) {
  const key = JSON.stringify(name);
  async function toggle() {
    if (!open.delete(name)) open.set(name, 1);
    await show();
  }
  async function more() {
    open.set(name, loaded.messages.length + 1);
    await show();
  }
  const remove = () =>
    erase(
      { what: "conversation", name },
      {
        title: "Delete this chat?",
        done: "Deleted.",
        option: { field: "keep_facts", label: "Keep the memories that came from it" },
      },
    );
  const summary = [
    words(title, "b"),
    el("span.meta", {}, `${count(messages, "message")} · ${day(last_at)}`),
    !loaded && words(clipped(excerpt, 140), "span.excerpt"),
  ];
  return el(
    "li",
    {},
    el(
      "div.row.chat",
      {},
      button(summary, action(toggle), {
        style: "opener",
        key: `open ${key}`,
        "aria-expanded": Boolean(loaded),
      }),
      name !== null &&
        iconButton("trash", "Delete chat", action(remove), { key: `delete ${key}`, about: title }),
    ),
    loaded && el("ol.messages", { "aria-label": "Messages" }, loaded.messages.map(message)),
    loaded?.total > loaded?.messages.length &&
      button("Show later messages", action(more), { style: "more", key: `more ${key}` }),
  );
}

async function load() {
  const query = byId("chat-search").value.trim();
  const list = (offset) => post("/conversations/search", { query, offset });
  const found = await pages(list, "conversations", wanted);
  for (const chat of found.conversations.filter(({ name }) => open.has(name))) {
    const read = (offset) => post("/messages/search", { conversation: chat.name, query, offset });
    chat.loaded = await pages(read, "messages", open.get(chat.name));
  }
  return { ...found, query };
}

function draw({ conversations, total, query }) {
  async function more() {
    wanted = conversations.length + 1;
    await show();
  }
  const list = el(
    "div.card",
    {},
    el("ul", { "aria-label": "Chats" }, conversations.map(conversation)),
    total > conversations.length &&
      button("Show older chats", action(more), { style: "more", key: "more" }),
  );
  const nothing = query
    ? empty("No chat matches", "No message holds all of those words.")
    : empty("No chats are stored", "Conversations with your assistant will appear here.");
  fill(byId("chats"), total ? list : nothing);
  if (document.activeElement === byId("chat-search")) announce(count(total, "chat"));
}

export const show = latest(load, draw);

whenTyped(byId("chat-search"), () => show().catch(report));

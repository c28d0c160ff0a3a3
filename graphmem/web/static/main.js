// Signs in, and shows the section that the address names.

import * as activity from "./activity.js";
import { get, signIn } from "./api.js";
import * as conversations from "./conversations.js";
import { button, byId, el, fill, focusHeading, words } from "./dom.js";
import * as memories from "./memories.js";
import { connect, hideToast } from "./notices.js";
import * as privacy from "./privacy.js";
import * as trying from "./try.js";

const SECTIONS = new Map(Object.entries({ memories, try: trying, conversations, activity, privacy }));
const nav = document.querySelector("nav");

function reveal(name) {
  byId("loading").hidden = true;
  nav.hidden = name === "locked";
  for (const section of document.querySelectorAll("main > section")) {
    section.hidden = section.id !== `${name}-view`;
  }
  // What has been erased since must not flash up when the user comes back.
  for (const stale of document.querySelectorAll("section[hidden] [data-drawn]")) fill(stale);
  byId("map").hidden ||= name !== "try";
  for (const link of nav.children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  document.title = `${byId(`${name}-view`).querySelector("h1").textContent} · Your memory`;
}

function lock() {
  for (const id of ["trouble", "banners", "whose"]) fill(byId(id));
  hideToast();
  reveal("locked");
  focusHeading();
}

function failed(error) {
  if (error.status === 401) return lock();
  byId("loading").hidden = true;
  const again = button("Try again", redraw, { style: "small", key: "again" });
  fill(byId("trouble"), el("div.banner.critical", {}, el("p", {}, error.message), again));
}

async function redraw() {
  try {
    const state = await get("/state");
    const name = SECTIONS.has(location.hash.slice(1)) ? location.hash.slice(1) : "memories";
    const space = { personal: "", project: " · project ", shared: " · shared space " }[state.space];
    fill(byId("whose"), words(state.user), space && [space, words(state.space_name)]);
    reveal(name);
    privacy.showBanners(state);
    await SECTIONS.get(name).show(state);
    fill(byId("trouble"));
  } catch (error) {
    failed(error);
  }
}

const open = () => signIn().then(redraw, (error) => (error.status === 401 ? redraw() : failed(error)));

connect({ redraw, lock });
addEventListener("hashchange", async () => {
  hideToast();
  await open();
  scrollTo(0, 0);
  if (!document.activeElement.closest("main > section:not([hidden])")) focusHeading();
});
// An assistant may have written in the meantime.
document.addEventListener("visibilitychange", () => document.hidden || redraw());
await open();

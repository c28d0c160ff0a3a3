// Tells the user what happened, on the screen and aloud, and has the page drawn again.

import { post } from "./api.js";
import { button, byId, byKey, fill, focusHeading, iconButton, el } from "./dom.js";

let redraw, lock;

export function connect(handlers) {
  ({ redraw, lock } = handlers);
}

export function announce(text) {
  byId("spoken").replaceChildren(el("p", {}, text));
}

export function hideToast() {
  const toast = byId("toast");
  const hadFocus = toast.contains(document.activeElement);
  toast.hidden = true;
  if (hadFocus) (byKey(toast.dataset.from) ?? { focus: focusHeading }).focus();
}

/** It stays until the next one, or until it is closed: nobody has to race for Undo. */
export function toast(text, receipt) {
  hideToast();
  const box = byId("toast");
  box.dataset.from = document.activeElement.dataset.key ?? "";
  fill(
    box,
    el("span", {}, text),
    receipt && button("Undo", action(() => undo(receipt)), { id: "undo" }),
    iconButton("close", "Close this message", hideToast),
  );
  box.hidden = false;
  announce(receipt ? `${text} Press Control Z to undo.` : text);
}

export function report(error) {
  if (error.status === 401) lock();
  else toast(error.message);
}

/** An event handler that reports its failure, and ignores a second click while it runs. */
export function action(work) {
  let isRunning = false;
  return async (event) => {
    if (isRunning) return;
    isRunning = true;
    await work(event).catch(report);
    isRunning = false;
  };
}

export async function changed(text, receipt) {
  await redraw();
  toast(text, receipt);
}

export async function undo(receipt) {
  await post(`/receipts/${receipt}/undo`);
  await changed("Undone.");
}

addEventListener("keydown", (event) => {
  if (byId("toast").hidden || document.querySelector("dialog[open]")) return;
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey);
  if (event.key === "Escape") hideToast();
  else if (isUndo && !event.target.matches("input, textarea")) byId("undo")?.click();
});

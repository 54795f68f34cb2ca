import type { Embedded } from "./messages.js";

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export const EMBEDDED: Embedded = JSON.parse(byId("embedded").textContent ?? "");

/** A child that is a string stays text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(label: string, onclick: () => unknown, className = ""): HTMLButtonElement {
  return element("button", { type: "button", className, onclick }, label);
}

/** Tells a screen reader. */
export function announce(text: string): void {
  byId("status").textContent = text;
}

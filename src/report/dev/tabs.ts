import { closest, element } from "./dom.ts";

const TABS = ["findings", "branches", "changes", "repairs"] as const;
export type Tab = (typeof TABS)[number];

/** Calls `chosen` with the first tab, and whenever another comes into view. */
export function tabBar(chosen: (tab: Tab) => void): void {
  const choose = (tab: Tab): void => {
    for (const each of TABS) {
      Object.assign(element(`${each}-tab`), { ariaSelected: String(each === tab), tabIndex: each === tab ? 0 : -1 });
      element(each).hidden = each !== tab;
    }
    chosen(tab);
  };
  const indexAt = (event: Event): number => TABS.findIndex((tab) => closest(event, `#${tab}-tab`));
  element("tabs").addEventListener("click", (event) => {
    const tab = TABS[indexAt(event)];
    if (tab) choose(tab);
  });
  element("tabs").addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const tab = step && TABS.at((indexAt(event) + step) % TABS.length);
    if (!tab) return;
    choose(tab);
    element(`${tab}-tab`).focus();
  });
  choose("findings");
}

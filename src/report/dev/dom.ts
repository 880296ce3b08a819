import { messageOf } from "../../chat/errors.ts";
import { markup, type Content } from "../html/markup.ts";

export function element<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const found = document.querySelector<Kind>(`#${id}`);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

const shown = new WeakMap<Element, string>();

/** The only way into the page. What has not changed is left alone, so that its folds and focus stay. */
export function show(place: string | Element, content: Content): void {
  const [target, { source }] = [typeof place === "string" ? element(place) : place, markup`${content}`];
  if (shown.get(target) !== source) target.innerHTML = source;
  shown.set(target, source);
}

export const showFailure =
  (id: string) =>
  (error: unknown): void =>
    show(id, markup`<p class="problem blocking">${messageOf(error)}</p>`);

export function closest(event: Event, selector: string): HTMLElement | undefined {
  return (event.target instanceof Element && event.target.closest<HTMLElement>(selector)) || undefined;
}

import { isJsonObject, type JsonPath } from "../jinja/json.ts";
import { listAt } from "../conversation/fields.ts";
import type { Renderer } from "./renderer.ts";
import type { Rendering } from "./rendering.ts";

/** Parts such as images have no text to trace. One is lost if the prompt is the same without it. */
export function lostMedia(
  { request, text }: Rendering,
  renderer: Pick<Renderer, "text">,
): { path: JsonPath; type: string }[] {
  // Each try is a whole render, so a long conversation has one for each kind of part and place in a message.
  const tried = new Set<string>();
  return request.messages.flatMap((message, position) => {
    const content = listAt(message["content"]);
    return content.flatMap((part, index) => {
      const type = isJsonObject(part) && part["text"] === undefined ? part["type"] : undefined;
      const kind = JSON.stringify([message["role"], type, index]);
      if (typeof type !== "string" || tried.has(kind)) return [];
      tried.add(kind);
      const messages = request.messages.with(position, { ...message, content: content.toSpliced(index, 1) });
      const without = renderer.text({ ...request, messages });
      return without?.replaceAll(/\s/g, "") === text.replaceAll(/\s/g, "")
        ? [{ path: ["messages", position, "content", index], type }]
        : [];
    });
  });
}

import { isJsonObject, type JsonPath } from "../../jinja/json.ts";
import { listAt } from "./fields.ts";
import type { Renderer } from "./renderer.ts";
import type { Rendering } from "./rendering.ts";

/** Parts such as images have no text to trace. One is lost if the prompt is the same without it. */
export function lostMedia({ request, text }: Rendering, renderer: Renderer): { path: JsonPath; type: string }[] {
  return request.messages.flatMap((message, position) => {
    const content = listAt(message["content"]);
    return content.flatMap((part, index) => {
      const type = isJsonObject(part) && part["text"] === undefined ? part["type"] : undefined;
      if (typeof type !== "string") return [];
      const messages = request.messages.with(position, { ...message, content: content.toSpliced(index, 1) });
      const without = renderer.text({ ...request, messages });
      return without?.replaceAll(/\s/g, "") === text.replaceAll(/\s/g, "")
        ? [{ path: ["messages", position, "content", index], type }]
        : [];
    });
  });
}

import { ChatTemplate } from "../../src/chat/chat-template.ts";
import { Template } from "../../src/jinja/template.ts";
import { describe, expect, it } from "vitest";

const noArguments = { positional: [], keywords: [] };
const variant = {
  rewrite: (node) =>
    node.type === "Output"
      ? { ...node, value: { ...node.value, type: "Filter", name: "show", operand: node.value, args: noArguments } }
      : node,
  filters: { show: (value) => value ?? "null", upper: () => "UP", lower: undefined },
  tests: { odd: () => true },
};

describe("a variant of Jinja", () => {
  it("runs the rewritten tree with its own filters and tests, also by name", () => {
    const source = "{{ none }} {{ ['a'] | map('upper') | first }} {{ [2] | select('odd') | first }} {{ 1.0 }}";
    expect(new Template(source, variant).render({})).toBe("null UP 2 1.0");
    expect(new ChatTemplate("{{ tools }}", { variant }).render({ messages: [{}] })).toBe("null");
    expect(new Template("{{ none }} {{ 'a' | upper }}").render({})).toBe("None A");
    expect(() => new Template("{{ 'A' | lower }}", variant)).toThrow("no filter named 'lower'");
  });

  it("keeps the branches and ranges of the source", () => {
    const source = "{% for n in list %}{% if n %}{{ 'a' if n > 1 else 'b' }}{% endif %}{% endfor %}";
    const [original, rewritten] = [new Template(source), new Template(source, variant)];
    expect(rewritten.branches).toEqual(original.branches);
    expect(rewritten.trace({ list: [2] })).toEqual(original.trace({ list: [2] }));
  });
});

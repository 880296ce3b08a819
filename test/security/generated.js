// Random templates and requests, from a seed. Every text of a template is a word that nothing else has.
const WORDS = ["refund", "order", "hello", "late"];
const NAMES = ["a", "b", "c"];

/** A generator of whole numbers below a bound. */
export function seeded(seed) {
  let state = seed * 2654435761;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % bound;
  };
}

export function generatedTemplate(random) {
  const pick = (...options) => options[random(options.length)]();
  const among = (list) => list[random(list.length)];
  const macros = [];
  let count = 0;
  const word = () => `own${String(count++).replaceAll(/\d/g, (digit) => "abcdefghij"[digit])}x`;
  const literal = () => `' ${word()} '`;
  const said = () => among(["messages[-1].content", "messages[0].content", "m.content"]);
  const test = (depth = 0) =>
    pick(
      () => `'${among(WORDS)}' in ${said()}`,
      () => `${said()}.startswith('${among(WORDS)}')`,
      () => `${said()} | length % 5 == ${random(5)}`,
      () => `messages | length > ${random(5)}`,
      () => `m.role == '${among(["user", "assistant", "critic"])}'`,
      () => among(["live", "m.debug is defined", "ns.on", "tools", ...NAMES]),
      () => (depth > 1 ? "live" : `not (${test(depth + 1)})`),
      () => (depth > 1 ? "ns.on" : `(${test(depth + 1)} ${among(["and", "or"])} ${test(depth + 1)})`),
    );
  const value = (depth = 0) =>
    depth > 2
      ? literal()
      : pick(
          literal,
          () => `(' ' ~ ${said()} ~ ' ')`,
          () => among([...NAMES, "ns.text"]),
          () => `(${value(depth + 1)} ~ ${value(depth + 1)})`,
          () => `(${value(depth + 1)} if ${test()} else ${value(depth + 1)})`,
          () => `(${literal()} * ((${test()}) is true))`,
          () => `(${test()} and ${literal()} or '')`,
          () => `[${literal()}, ${value(depth + 1)}][messages | length % 2]`,
          () => `{'k': ${literal()}}.get(m.role, ${value(depth + 1)})`,
          () => `(${value(depth + 1)} | string | replace('${among(WORDS)}', ${literal()}))`,
          () => `(nothing | default(${value(depth + 1)}))`,
          () => (macros.length > 0 ? `${among(macros)}(${value(depth + 1)})` : literal()),
        );
  const body = (depth, inLoop) => Array.from({ length: 1 + random(3) }, () => statement(depth + 1, inLoop)).join("");
  const simple = [
    () => ` ${word()} `,
    () => `{{ ${value()} }}`,
    () => `{% set ${among(NAMES)} = ${value()} %}`,
    () => `{% set ns.text = ${value()} %}`,
    () => `{% set ns.on = ${test()} %}`,
  ];
  const macro = (depth) => {
    const [name, code] = [`f${count++}`, body(depth, false)];
    macros.push(name);
    return `{% macro ${name}(${among(NAMES)}) %}${code}{% endmacro %}`;
  };
  const statement = (depth, inLoop) =>
    pick(
      ...simple,
      ...(inLoop ? [() => `{% if ${test()} %}{% ${among(["break", "continue"])} %}{% endif %}`] : []),
      ...(depth === 0 ? [() => macro(depth), () => macro(depth)] : []),
      ...(depth > 2
        ? []
        : [
            () => `{% if ${test()} %}${body(depth, inLoop)}{% endif %}`,
            () =>
              `{% if ${test()} %}${body(depth, inLoop)}{% elif ${test()} %}${body(depth, inLoop)}{% else %}${body(depth, inLoop)}{% endif %}`,
            () => `{% for m in messages %}${body(depth, true)}{% endfor %}`,
            () => `{% for m in messages if ${test()} %}${body(depth, true)}{% else %}${body(depth, false)}{% endfor %}`,
            () => `{% with ${among(NAMES)} = ${value()} %}${body(depth, false)}{% endwith %}`,
            () => `{% set ${among(NAMES)} %}${body(depth, false)}{% endset %}`,
            () => `{% call(${among(NAMES)}) around(${value()}) %}${body(depth, false)}{% endcall %}`,
          ]),
    );
  const start = `{% set ns = namespace(on=false, text='') %}{% set m = messages[0] %}{% macro around(a) %}{{ caller(a) }}{% endmacro %}`;
  const statements = Array.from({ length: 6 }, () => statement(0, false)).join("");
  return `${start}${statements}{{ a }}{{ ns.text }}`;
}

export function generatedRequest(random) {
  const among = (list) => list[random(list.length)];
  const message = () => ({
    role: among(["user", "assistant", "critic"]),
    content: Array.from({ length: 1 + random(3) }, () => among(WORDS)).join(" "),
    ...(random(3) === 0 && { debug: true }),
  });
  return { messages: Array.from({ length: 1 + random(6) }, message), chat_template_kwargs: { live: random(2) === 0 } };
}

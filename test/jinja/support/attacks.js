// Templates that try to use up time or memory, each with the words of the limit that must stop it.
const STEPS = "steps in one render";
const OUTPUT = "characters of output";
const ITEMS = "items in one list";
const NESTING = "levels of nesting";
const TOKENS = "tokens of template source";
const DIGITS = "digits in one integer";

const forever = (body, setup = "") =>
  `${setup}{% for i in range(100000) %}{% for j in range(100000) %}${body}{% endfor %}{% endfor %}`;
const repeating = (expression, setup = "") => forever(`{% set r = ${expression} %}`, setup);
const growing = (first, next, passes, ending = "") =>
  `{% set ns = namespace(v=${first}) %}{% for i in range(${passes}) %}{% set ns.v = ${next} %}{% endfor %}${ending}`;
const keeping = (expression, setup = "") =>
  forever(`{% set ns.v = [ns.v, ${expression}] %}`, `{% set ns = namespace(v=0) %}${setup}`);
const shared = (ending) => growing("[1]", "[ns.v, ns.v]", 80, ending);
const LONG = "{% set s = 'aб ' * 1000000 %}";

export const ATTACKS = {
  "nested loops": [forever(""), STEPS],
  "nested loops that print": [forever("x{{ j }}"), STEPS],
  "nested filtered loops": [forever("{% for k in [1] if k %}{% endfor %}"), STEPS],
  "a long text printed again and again": [forever("{{ s }}", LONG), OUTPUT],
  "string repetition": ["{{ 'a' * 10 ** 12 }}", OUTPUT],
  "list repetition": ["{{ [1] * 10 ** 12 }}", ITEMS],
  "a string doubled in a loop": [growing("'a'", "ns.v ~ ns.v", 80), OUTPUT],
  "a list doubled in a loop": [growing("[1]", "ns.v + ns.v", 80), ITEMS],
  "an integer squared in a loop": [growing(3, "ns.v * ns.v", 80), DIGITS],
  "escapes doubled in a loop": [growing(`'"'`, "ns.v|tojson", 80), OUTPUT],
  "a self-sharing list through tojson": [shared("{{ ns.v|tojson }}"), STEPS],
  "a self-sharing list printed": [shared("{{ ns.v }}"), STEPS],
  "a self-sharing list through pprint": [shared("{{ ns.v|pprint }}"), STEPS],
  "self-sharing lists compared": [shared(`{% set w = ns.v %}${shared("{{ ns.v == w }}")}`), STEPS],
  "a self-sharing tuple as a key": [growing("(1,)", "(ns.v, ns.v)", 80, "{{ {ns.v: 1} }}"), STEPS],
  "a list nested in a loop": [growing("[]", "[ns.v]", 100000, "{{ ns.v|tojson }}"), NESTING],
  "generators nested in a loop": [growing("[1]", "ns.v|select", 50000, "{{ ns.v|list }}"), NESTING],
  "a huge power": ["{{ 9 ** (9 ** 9) }}", DIGITS],
  "large powers again and again": [repeating("7 ** 5000"), STEPS],
  "float powers again and again": [repeating("1.5 ** (j / 7777)"), STEPS],
  "a huge integer literal": [`{{ ${"9".repeat(5000)} }}`, DIGITS],
  "a huge width with %": ["{{ '%999999999999d' % 1 }}", OUTPUT],
  "a huge precision with %": ["{{ '%.999999999f' % 1.5 }}", OUTPUT],
  "a huge width with format": ["{{ '{:0999999999,}'.format(1) }}", OUTPUT],
  "a huge indent": ["{{ [[1]]|tojson(indent=10 ** 10) }}", OUTPUT],
  "a huge padding": ["{{ 'a'.center(10 ** 10) }}", OUTPUT],
  "a huge batch": ["{{ [1]|batch(10 ** 10, 0)|list }}", ITEMS],
  "a huge number of slices": ["{{ [1]|slice(10 ** 10)|list }}", STEPS],
  "a huge range": ["{{ range(10 ** 9) }}", "items in one range"],
  "a replacement that multiplies": [`${LONG}{{ ('a' * 100)|replace('a', s) }}`, OUTPUT],
  "an endless macro": ["{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "nested macro calls"],
  "an endless recursive loop": ["{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}", "nested macro calls"],
  "an endless macro under deep expressions": [
    `{% macro m() %}${"{% for i in [1] %}".repeat(15)}{{ m()${"|trim".repeat(120)} }}${"{% endfor %}".repeat(15)}{% endmacro %}{{ m() }}`,
    "nested macro calls",
  ],
  "an endless macro under deep arguments": [
    `{% macro m() %}{{ ${"dict(1, ".repeat(50)}m()${")".repeat(50)} }}{% endmacro %}{{ m() }}`,
    "nested macro calls",
  ],
  "a deep value printed under deep macro calls": [
    growing("[]", "{1: ns.v}", 400, "{% macro m(n) %}{{ m(n - 1) if n else ns.v }}{% endmacro %}{{ m(175) }}"),
    "levels of nesting in a value",
  ],
  "an endless macro under loops": [
    `{% macro m() %}${"{% for i in [1] %}".repeat(19)}{{ m() }}${"{% endfor %}".repeat(19)}{% endmacro %}{{ m() }}`,
    "nested macro calls",
  ],
  "a macro that calls itself twice": ["{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}{{ m(60) }}", STEPS],
  "21 nested loops": [`${"{% for i in [1] %}".repeat(21)}${"{% endfor %}".repeat(21)}`, "20 nested loops"],
  "50,000 brackets": [`{{ ${"(".repeat(50_000)}1${")".repeat(50_000)} }}`, NESTING],
  "50,000 lists": [`{{ ${"[".repeat(50_000)}${"]".repeat(50_000)} }}`, NESTING],
  "50,000 tags": ["{% if 1 %}".repeat(50_000), TOKENS],
  "50,000 negations": [`{{ ${"-".repeat(50_000)}1 }}`, NESTING],
  "100,000 additions": [`{{ 1${" + 1".repeat(100_000)} }}`, TOKENS],
  "50,000 filters": [`{{ 1${"|abs".repeat(50_000)} }}`, "operations in one chain"],
  "an oversized template": ["x".repeat(1_000_001), "characters of template source"],
  "a template full of tags": [forever("{{a}}".repeat(39_000)), STEPS],
  "a template full of names": [
    forever(`{{ [${Array.from({ length: 59_000 }, (_, index) => `v${index}`).join()}] and 1 }}`),
    STEPS,
  ],
  "lists kept": [keeping("[j] * 1000"), STEPS],
  "dicts kept": [keeping("{'a': j}"), STEPS],
  "long strings kept": [keeping("(s ~ j)|upper", LONG), STEPS],
  "generators kept": [keeping("[j]|select"), STEPS],
  "macros kept": [
    forever("{% macro m() %}{% endmacro %}{% set ns.v = [ns.v, m] %}", "{% set ns = namespace(v=0) %}"),
    STEPS,
  ],
  "characters kept": [keeping("s[:1000000]|list", LONG), STEPS],
  "a near miss searched for": [
    repeating("n in s", "{% set s = 'a' * 4000000 %}{% set n = 'a' * 2000 ~ 'b' ~ 'a' * 2000 %}"),
    STEPS,
  ],
  "a long sort": [repeating("range(100000)|map('string')|sort"), STEPS],
  "long integers parsed": [repeating("s|int", "{% set s = '7' * 4000 %}"), STEPS],
  "dates formatted": [repeating("strftime_now('%c' * 1000)"), STEPS],
  ...Object.fromEntries(
    "title wordcount wordwrap(3) urlencode e pprint tojson(true) indent float capitalize"
      .split(" ")
      .map((filter) => [
        `${filter} on a long text`,
        [repeating(`s|${filter}`, "{% set s = 'aб <' * 400000 %}"), STEPS],
      ]),
  ),
};

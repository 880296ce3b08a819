// The template language, for generating templates. «name» stands for another rule, and each rule's first form ends.
const words = (text) => text.trim().split(/\s+/);
const forms = (text) => text.trim().split(/\s*(?:¦|\n)\s*/);
const raw = String.raw;

const VALUES = {
  variable: words("a b c"),
  small: words("1 0 2 3 -1 -2 5 7 12"),
  integer:
    forms(`«small» ¦ «small» ¦ true ¦ false ¦ 255 ¦ 1_000 ¦ 0x1f ¦ 1234567 ¦ 9007199254740993 ¦ -12345678901234567890123
    n ¦ («any»|length) ¦ («integer» «arithmetic» «integer») ¦ («text»|int) ¦ («number»|int) ¦ «text».«finder»(«needle»«bounds»)`),
  arithmetic: words("+ - * // %"),
  float: words("1.0 0.5 2.5 -0.0 0.1 2.675 1e16 1e-5 1e22 123456.789 -7.25 9.9999 1e300 5e-324 f f"),
  number: forms(`«integer» ¦ «integer» ¦ «float» ¦ «float» ¦ («number» «arithmetic» «number») ¦ («number» / «number»)
    («number» ** «small») ¦ (-«small» ** n) ¦ («float» ** «float») ¦ (-«number») ¦ («number»|abs) ¦ («number»|round) ¦ («number»|round(«small»))
    («number»|round(«small», '«rounding»')) ¦ («text»|float) ¦ («numbers»|sum) ¦ («text»|int(«small», «base»)) ¦ ('«special»'|float)`),
  special: words("inf -inf nan"),
  rounding: words("floor ceil common"),
  base: words("0 2 10 16 36 1"),
  piece: [
    ...words(
      raw`a b A ab , . - _ 1 07 0x1F 1e3 1_0 ٣ ² é ß ǆ Σ ΑΣ İ ŉ ﬁ ᾳ 😀 中 < & \" \' \\ \n \r\n \t \x1c \x85 \xa0`,
    ),
    ...words(raw`\u2028 \ufeff \u200b \x00 \x7f % {} ( role user </think>`),
    " ",
    " ",
    "  ",
    "two words",
    "well-known x-y-zz dash--here and-a-longer-compound",
  ],
  needle: forms("'«piece»' ¦ '«piece»' ¦ '' ¦ «text»"),
  bounds: ["", "", ", «small»", ", «small», «small»", ", none, «small»"],
  finder: words("find rfind index rindex count"),
  index: ["", "«small»", "«small»", "n", "none"],
  literal: forms(
    `'«piece»' ¦ '«piece»«piece»«piece»' ¦ "«piece»«piece»«piece»«piece»«piece»«piece»" ¦ s ¦ s ¦ messages[0].role ¦ bos_token`,
  ),
  text: forms(`«literal» ¦ «literal» ¦ «literal» ¦ «literal» ¦ «literal» ¦ «literal» ¦ («text» + «text») ¦ («any» ~ «any») ¦ («text» * «small»)
    «text»[«index»:«index»] ¦ «text»[«index»:«index»:«index»] ¦ «text»[«small»] ¦ «text».«textMethod» ¦ «text».«textMethod» ¦ «text».«textMethod»
    («any»|«textFilter») ¦ («text»|«textFilter») ¦ («text»|«textFilter») ¦ («any»|tojson«jsonOptions») ¦ «formatted» ¦ («sequence»|join(«needle»))
    «text».join(«texts») ¦ strftime_now('%«dateFlag»«dateLetter» %«dateLetter»')`),
  textMethod:
    forms(`strip() ¦ lstrip() ¦ rstrip(«text») ¦ strip(«text») ¦ upper() ¦ lower() ¦ title() ¦ capitalize() ¦ swapcase() ¦ casefold()
    replace(«needle», «text») ¦ replace(«needle», «text», «small») ¦ removeprefix(«needle») ¦ removesuffix(«needle») ¦ zfill(«small»)
    center(«small») ¦ center(«small», «needle») ¦ ljust(«small», '.') ¦ rjust(«small») ¦ expandtabs(«small») ¦ translate({97: «any», 32: none})
    translate(''.maketrans('ab', 'é😀', «text»))`),
  textFilter:
    forms(`trim ¦ trim(«text») ¦ string ¦ upper ¦ lower ¦ title ¦ capitalize ¦ center(«small») ¦ replace(«needle», «any») ¦ indent ¦ reverse
    indent(«small», «boolean», «boolean») ¦ indent(width=«text», blank=true) ¦ truncate(«small», «boolean», «needle», 0) ¦ truncate(5) ¦ urlencode
    e ¦ safe ¦ safe ¦ forceescape ¦ default(«text») ¦ d(«text», true) ¦ wordcount ¦ first ¦ last ¦ filesizeformat(«boolean») ¦ format(«any»)
    wordwrap(«small») ¦ wordwrap(«small», «boolean», «needle», «boolean») ¦ pprint`),
  jsonOptions: [
    "",
    "",
    ...forms(
      "(indent=«small») ¦ (sort_keys=true) ¦ (true) ¦ (indent=«needle», separators=(',', ':')) ¦ (ensure_ascii=false, indent=2)",
    ),
  ],
  dateFlag: ["", "", "-", "_", "0", "^"],
  dateLetter: Array.from("aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYzZ%"),
  formatted:
    forms(`('%«percent»' % «number») ¦ ('%«percent»' % «any») ¦ ('%«percent»|%%%s' % («any», «any»)) ¦ ('%(z)«percent»' % «dict») ¦ ('%*s' % («small», «any»))
    '{:«specification»}'.format(«number») ¦ '{:«specification»}'.format(«number») ¦ '{:«specification»}'.format(«any») ¦ '«field»«field»'.format(«any», «any», k=«any») ¦ '{z}'.format_map(«any»)`),
  percent: ["«percentFlag»«percentFlag»«width»«precision»«percentType»"],
  percentFlag: ["", "", "", "-", "+", " ", "#", "0"],
  width: ["", "", "1", "8", "13"],
  precision: ["", "", "", ".0", ".1", ".3", ".20"],
  percentType: Array.from("sradioxXeEfFgGc"),
  specification: ["«align»«sign»«width»«grouping»«precision»«formatType»"],
  align: ["", "", "", "<", ">", "^", "=", "*^", "0>", "0=", "😀<"],
  sign: ["", "", "", "+", " ", "-", "#", "0", "+#0", "z"],
  grouping: ["", "", "", ",", "_"],
  formatType: ["", "", "", ...Array.from("sdboxXcneEfFgG%")],
  field: words("{} {0} {1} {k} {!r} {0!a:>9} {k[0]} {0.z} {0[z]} {:{}} {{ }} { } {k!s} {0.__class__} {.z} {2} x"),
  numbers: forms(
    "[1, 2] ¦ [«number», «number», «number»] ¦ range(«small») ¦ range(«small», «small», «small») ¦ (xs|map(attribute='n'))",
  ),
  texts:
    forms(`['b', 'A', 'a'] ¦ [«text», «text», «text»] ¦ «text».«splitter»() ¦ «text».«splitter»(«needle») ¦ «text».«splitter»(«needle», «small»)
    «text».«splitter»(none, «small») ¦ «text».splitlines(«boolean») ¦ «text».partition(«needle») ¦ «text».rpartition(«needle»)`),
  splitter: words("split rsplit"),
  key: words("'z' 'n' 'r' 'role' 'content' 'items' '10' 0 1 'r.0' 'r,n' 'missing' none"),
  dict: forms(
    `d ¦ d ¦ {} ¦ messages[-1] ¦ xs[0] ¦ {'z': «any», «key»: «any»} ¦ {«any»: 1, «any»: 2} ¦ dict(«dict», z=«any») ¦ dict(«sequence») ¦ «dict».copy() ¦ dict(**«dict»)`,
  ),
  records: forms("xs ¦ xs ¦ messages ¦ [«dict», «dict»]"),
  sequence:
    forms(`xs ¦ «numbers» ¦ «texts» ¦ «texts» ¦ «records» ¦ [] ¦ [«any», «any»] ¦ («any»,) ¦ («any», «any») ¦ «dict».«view»() ¦ («any»|list)
    («sequence» + «sequence») ¦ («sequence» * «small») ¦ «sequence»[«index»:«index»:«index»] ¦ («sequence»|«sequenceFilter») ¦ («sequence»|«lazyFilter»|list)
    («sequence»|«lazyFilter»|list) ¦ («any»|«lazyFilter»|list) ¦ («records»|«recordFilter»|list) ¦ («records»|«recordFilter»|list) ¦ («dict»|dictsort«dictsortOptions»)`),
  view: words("keys values items"),
  dictsortOptions: ["", "(true)", "(by='value')", "(reverse=true)"],
  sequenceFilter: forms("list ¦ sort ¦ sort(true) ¦ sort(case_sensitive=true) ¦ «lazyFilter»"),
  lazyFilter:
    forms(`select ¦ reject ¦ select('«test»') ¦ reject('«comparison»', «any») ¦ map('«anyFilter»') ¦ map('default', «any», true) ¦ unique ¦ unique(true) ¦ reverse
    batch(«small») ¦ batch(«small», «any») ¦ slice(«small») ¦ slice(«small», «any») ¦ items`),
  recordFilter:
    forms(`map(attribute=«key») ¦ map(attribute=«key», default=«any») ¦ selectattr(«key») ¦ rejectattr(«key», '«test»') ¦ selectattr(«key», '«comparison»', «any»)
    sort(attribute=«key») ¦ groupby(«key») ¦ groupby(«key», default=«any»)|map(attribute='list') ¦ unique(attribute=«key») ¦ join(',', «key») ¦ max(attribute=«key»)`),
  test: words(`defined undefined none boolean true false integer float number string mapping sequence iterable callable escaped
    lower upper odd even filter test`),
  comparison: words("eq ne lt le gt ge in divisibleby equalto"),
  comparator: ["==", "==", "!=", "<", "<=", ">", ">=", "in", "not in"],
  predicate: words(
    "isalpha isalnum isdigit isdecimal isnumeric isspace isascii isidentifier isprintable islower isupper istitle",
  ),
  boolean:
    forms(`true ¦ false ¦ add_generation_prompt ¦ («any» is «test») ¦ («any» is not «test») ¦ («any» is «comparison»(«any»)) ¦ («any» «comparator» «any»)
    («text» «comparator» «text») ¦ («number» «comparator» «number» «comparator» «number») ¦ («sequence» «comparator» «sequence») ¦ (not «any») ¦ «text».«predicate»()
    «text».startswith(«needle»«bounds») ¦ «text».endswith((«needle», «needle»)«bounds») ¦ («any» is sameas «singleton»)`),
  singleton: words("none true false 1"),
  anyFilter:
    words(`abs attr batch capitalize center count default dictsort e filesizeformat first float forceescape format groupby indent int
    items join last length list lower map max min pprint reject rejectattr replace reverse round safe select selectattr slice sort string
    sum title tojson trim truncate unique upper urlencode wordcount wordwrap`),
  attribute:
    words(`z n r role content items keys get pop append count index real imag numerator start name length constructor __proto__
    __class__ __len__ _x upper split join format copy is_integer bit_length fromkeys`),
  operator: words("+ - * / // % ~ and or"),
  any: forms(
    `«variable» ¦ «variable» ¦ «text» ¦ «text» ¦ «text» ¦ «number» ¦ «number» ¦ «sequence» ¦ «sequence» ¦ «dict» ¦ «boolean» ¦ none ¦ missing ¦ «wild»`,
  ),
  wild: forms(`tools ¦ «text».encode() ¦ «text».encode('utf-8')[«index»:].decode() ¦ dict.fromkeys(«any») ¦ («any»).«attribute» ¦ («any»)[«any»] ¦ («any»)[«key»] ¦ («any»)[«index»:«index»] ¦ («any»).«attribute»(«arguments») ¦ («any»|«anyFilter»(«arguments»))
    («any»|«anyFilter») ¦ («any» «operator» «any») ¦ («any» if «any») ¦ («any» if «any» else «any») ¦ «dict».get(«key», «any») ¦ («any»|attr('«attribute»'))
    («sequence»|«aggregate») ¦ «sequence».index(«any») ¦ namespace(z=«any») ¦ cycler(«arguments»).next() ¦ joiner(«arguments»)() ¦ (+«any»)`),
  aggregate: words("first last min max sum length"),
  arguments: ["", "«any»", "«any»", "«any», «any»", "«any», «any», «any»", "*«sequence»", "«variable»=«any»"],
};

/** Without brackets, so that precedence decides. */
const SYNTAX = {
  atom: forms(
    `n ¦ «small» ¦ «small» ¦ «float» ¦ s ¦ 'x' ¦ 'a' "b" ¦ none ¦ true ¦ xs ¦ xs.0.n ¦ d['z'] ¦ («chain») ¦ [«chain»,] ¦ {1: «chain»,}[1] ¦ range(«small», *[4])`,
  ),
  operand: forms(
    `«atom» ¦ «atom» ¦ «atom» ¦ «atom» ¦ -«operand» ¦ +«atom» ¦ «operand»|«plainFilter» ¦ «atom» is «test» ¦ «atom» is not «comparison» «atom» ¦ «atom»[«index»:]`,
  ),
  plainFilter: words("abs string int length default(1) list"),
  chain:
    forms(`«operand» ¦ «operand» «operator» «chain» ¦ «operand» «operator» «chain» ¦ «operand» «comparator» «chain» ¦ not «chain» ¦ «small» ** «operand»
    «chain» if «chain» ¦ «chain» if «operand» else «chain»`),
  long: forms(
    `messages ¦ tools ¦ [messages, «any»] ¦ («text» * 12) ¦ {'k': («text» ~ ' ') * 12, 'a': (xs,)} ¦ «formatted» ~ «text» ~ «text» * 7`,
  ),
};

const STATEMENTS = {
  "<": ["{% ", "{% ", "{%- ", "{%+ ", "\n  {% ", "{%"],
  ">": [" %}", " %}", " -%}", " +%}", " %}\n", "%}"],
  data: [
    "x",
    " ",
    "\n",
    " \n\t",
    "\r\n",
    "é😀",
    "\u00a0",
    "{ ",
    "}}",
    "#}",
    "{# note #}",
    "\n {#- note -#} ",
    " {#+ note +#}\n",
  ],
  simple:
    forms(`«variable» ¦ «variable» ¦ «variable» ¦ «small» ¦ '«piece»' ¦ s ¦ ns.v ¦ [«variable», «small»] ¦ («variable» ~ «small») ¦ («variable» is defined)
    (loop.«loopAttribute» if loop is defined) ¦ (m(«callArguments») if m is defined) ¦ (ns.m() if ns.m is defined) ¦ «implicit» ¦ (caller() if caller is defined) ¦ (message.«member» if message is defined)`),
  member: words("role content content tool_calls"),
  implicit: words("varargs kwargs"),
  loopAttribute: words(
    "index index0 first last length revindex revindex0 previtem nextitem depth depth0 cycle(1,2) changed(a)",
  ),
  callArguments: ["", "", "«small»", "«variable», «small»", "b=«small»", "«small», c=«variable»"],
  parameters: ["", "a", "a, b=«simple»", "a=b, b=c", "c, a=1"],
  items: forms("[1, 2, 3] ¦ [] ¦ 'ab' ¦ d ¦ range(2) ¦ [«simple», «simple»] ¦ ([0, 1, 2]|select) ¦ missing"),
  loopFilter: ["", "", "", " if «simple»", " if «variable» != 2", " if ns.v != 1"],
  body: ["«data»{{ «variable» }}", "«statement»", "«statement»«statement»", "«statement»«statement»«statement»"],
  loopBody: [
    "«body»",
    "«body»",
    "«body»«<»if «simple»«>»«<»«jump»«>»«<»endif«>»«body»",
    "«body»{{ loop.«loopAttribute» }}",
    "«<»set «variable»«>»«body»«<»«jump»«>»«<»endset«>»",
  ],
  jump: words("break continue"),
  blockName: words("p q r t u v w"),
  statement:
    forms(`«data» ¦ «data»«data» ¦ {{ «simple» }} ¦ {{ «simple» }} ¦ {{- «simple» -}} ¦ [{{ a }}{{ b }}{{ c }}] ¦ {{ «text» }}
    «<»set «variable» = «simple»«>» ¦ «<»set «variable» = «simple»«>» ¦ «<»set «variable», «variable» = «simple», «simple»«>» ¦ «<»set ns.v = «simple»«>» ¦ «<»set ns.m = m«>»
    «<»set «variable»«>»«body»«<»endset«>» ¦ «<»set ns.v | upper«>»«body»«<»endset«>» ¦ «<»filter replace('x', «simple») | trim«>»«body»«<»endfilter«>»
    «<»if «simple»«>»«body»«<»endif«>» ¦ «<»if «simple»«>»«body»«<»elif «simple»«>»«body»«<»else«>»«body»«<»endif«>»
    «<»for «variable» in «items»«loopFilter»«>»«loopBody»«<»endfor«>» ¦ «<»for «variable» in «items»«loopFilter»«>»«loopBody»«<»else«>»«body»«<»endfor«>»
    «<»for a, b in d.items()«loopFilter»«>»«loopBody»«<»endfor«>» ¦ «<»for message in messages«>»«loopBody»{{ message.content }}«<»endfor«>»
    «<»for c in [[1, [2]], []] recursive«>»«body»{{ loop(c) if c is sequence and loop.depth < 3 }}«<»else«>»«body»«<»endfor«>»
    «<»with «variable» = «simple», «variable» = «simple»«>»«body»«<»endwith«>» ¦ «<»with«>»«body»«<»endwith«>»
    «<»macro m(«parameters»)«>»«body»«<»endmacro«>» ¦ «<»macro m(«parameters»)«>»«body»«<»endmacro«>»«body»{{ m(«callArguments») }}
    «<»macro w()«>»«body»{{ caller(«callArguments») }}«<»endmacro«>»«<»call(«parameters») w()«>»«body»«<»endcall«>»
    «<»generation«>»«body»«<»endgeneration«>» ¦ «<»raw %}«data»{{ a }}«data»«<»endraw«>» ¦ «<»block «blockName»«>»«body»«<»endblock«>» ¦ «<»block «blockName» scoped«>»«body»«<»endblock«>»
    {{ raise_exception(«simple») if «variable» == 3 }}`),
};

export const GRAMMAR = {
  ...VALUES,
  ...SYNTAX,
  ...STATEMENTS,
  expressionTemplate:
    forms(`{{ «any» }} ¦ {{ «wild» }} ¦ {{ «text» }} ¦ {{ «formatted» }} ¦ {{ «sequence» }} ¦ {{ «boolean» }} ¦ {{ [«any»] }}
    {{ «chain» }} ¦ {% print «chain», «chain» %}{% set a = «chain», %}{{ a }} ¦ {{ («long»)|pprint }} ¦ {{ («long»)|string|wordwrap(«small» + 4) }}
    {% set a = «any» %}{% set b = «any» %}{{ «wild» }}{{ a }}`),
  statementTemplate: ["{% set ns = namespace(v=0) %}«body»«body»"],
};

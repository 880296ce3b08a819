// Tokenizers that agree on ordinary sentences part on text like this. Built-in cases hold it, so it must not change.

/** Digits, runs of spaces and line ends, contractions and signs. Any faithful conversion splits these alike. */
export const HARD_ASCII: readonly string[] = [
  "12 345 6789 1234567, 3.14159 and 2026-03-05T14:07 at 0x1F",
  "two  three   five     spaces, a\ttab and\t\ttwo",
  "one\nline,\n\ntwo;\n\n\n    indented \n  \nend\r\nof lines",
  "it's I'll we've they're DON'T He'S 'Tis 'quoted' o'clock",
  "camelCase HTTPServer snake_case_name kebab-case x86_64",
  'if (a<=b && c!=d) {\n\treturn f(x)["key"];\n}\n// done.\n/usr/bin',
  "$19.99 + 5% = ... ?! (see #12) <b>bold</b> a|b `code`",
];

export const HARD_SCRIPTS: readonly string[] = [
  "你好，世界！订单A17在哪里？共3件。",
  "こんにちは、カタカナと漢字のテストです。",
  "안녕하세요, 주문 17번은 어디에 있나요?",
  "สวัสดีครับ พัสดุของฉันอยู่ที่ไหน",
  "नमस्ते, मेरा पार्सल कहाँ है?",
  "مَرْحَبًا، أين طلبي ١٢٣٤؟",
  "ПриветМир ΕλλάδαΑθήνα Straße İstanbul",
  "🙂 👩‍💻 🇪🇪 👍🏽!! x² €5 a\u00a0b\u3000c",
];

/** What a Unicode normalizer changes. */
export const UNNORMALIZED: readonly string[] = [
  "cafe\u0301 and caf\u00e9, n\u0303 Vie\u0323\u0302t \u1112\u1161\u11ab",
  "\ufb01ne \uff21\uff22 \u2460",
];

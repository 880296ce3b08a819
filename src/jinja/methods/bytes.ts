import { reserveItems } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { plain, scan, type Str } from "../text/str.ts";
import { table, takes } from "../values/functions.ts";
import { Bytes } from "../values/sequences.ts";
import { expectStr, type Value } from "../values/value.ts";

function expectUtf8(encoding: Value): void {
  const name = plain(expectStr(encoding));
  if (!/^utf[-_]?8$/i.test(name)) unsupported(`the encoding "${name}"`);
}

/** What to do with bad data is up to `errors`, of which we know only the default. */
function badData(errors: Value): never {
  const handler = plain(expectStr(errors));
  return handler === "strict" ? fail("value", "the data is not valid UTF-8") : unsupported(`errors="${handler}"`);
}

export const encode = takes<Str>("encoding? errors?", (str, encoding = "utf-8", errors = "strict") => {
  expectUtf8(encoding);
  expectStr(errors);
  const text = scan(str);
  const bytes = new TextEncoder().encode(text);
  reserveItems(bytes.length);
  return text.isWellFormed() ? new Bytes([...bytes]) : badData(errors);
});

export const BYTES_METHODS = table<Bytes>({
  decode: takes("encoding? errors?", (bytes, encoding = "utf-8", errors = "strict") => {
    expectUtf8(encoding);
    expectStr(errors);
    reserveItems(bytes.items.length);
    const data = Uint8Array.from(bytes.items as readonly number[]);
    try {
      return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(data);
    } catch {
      return badData(errors);
    }
  }),
});

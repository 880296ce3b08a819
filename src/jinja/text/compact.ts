/** V8 already makes a name of a string this short when it parses JSON. */
const SHARED_BY_JSON = 10;
const LONGEST_NAME = 32;

/**
 * The same text, in the form that V8 joins and compares fastest. A piece of the source is a view into it, two bytes wide
 * if any character of the source is. A property's name is as narrow as it can be, and is compared by its address.
 */
export function compact(text: string): string {
  const narrow = JSON.parse(JSON.stringify(text)) as string;
  if (narrow.length <= SHARED_BY_JSON || narrow.length > LONGEST_NAME) return narrow;
  const names = Object.create(null) as Record<string, true>;
  names[narrow] = true;
  return Object.keys(names)[0] as string;
}

/**
 * The same text, in the form that V8 joins and compares fastest. A piece of the source is a view into it, two bytes wide
 * if any character of the source is. A property's name is as narrow as it can be, and is compared by its address.
 */
export function compact(text: string): string {
  const names: Record<string, true> = Object.create(null) as Record<string, true>;
  names[JSON.parse(JSON.stringify(text)) as string] = true;
  return Object.keys(names)[0] as string;
}

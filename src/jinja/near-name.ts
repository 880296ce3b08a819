/** Longer words are not typed by hand, and would take long to compare. */
const LONGEST = 200;

/** The characters to add, drop, change or swap with a neighbour to make one word of the other. */
function editsBetween(from: string, to: string): number {
  let twoBack: number[] = [];
  let previous = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let row = 1; row <= from.length; row++) {
    const current = [row];
    for (let column = 1; column <= to.length; column++) {
      const isSwap = row > 1 && column > 1 && from[row - 1] === to[column - 2] && from[row - 2] === to[column - 1];
      const changed = (previous[column - 1] as number) + Number(from[row - 1] !== to[column - 1]);
      const shifted = Math.min(previous[column] as number, current[column - 1] as number) + 1;
      current.push(Math.min(changed, shifted, isSwap ? (twoBack[column - 2] as number) + 1 : Infinity));
    }
    [twoBack, previous] = [previous, current];
  }
  return previous[to.length] as number;
}

/** The known word that `word` is most likely a slip for: the first of the nearest, if it is near enough. */
export function nearMiss(word: string, known: Iterable<string>, maxEdits = Infinity): string | undefined {
  let nearest: string | undefined;
  let allowed = maxEdits;
  for (const other of known) {
    if (Math.max(word.length, other.length) > LONGEST || Math.abs(word.length - other.length) > allowed) continue;
    const edits = editsBetween(word, other);
    if (edits <= allowed) [nearest, allowed] = [other, edits - 1];
  }
  return nearest;
}

/** The one of a template's names that `name` may be a slip for. Any short name is near any other, so those get none. */
export function nearName(name: string, known: Iterable<string>): string | undefined {
  return nearMiss(name, known, Math.min(2, Math.floor(name.length / 3)));
}

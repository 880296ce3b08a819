/** The server fills these from its clock, unless the request sets them. */
export function dateVariables(now: Date): { readonly date_string: string; readonly datetime: string } {
  const [, month, day, year] = now.toDateString().split(" ");
  return { date_string: `${day} ${month} ${year}`, datetime: `${month} ${day} ${year}` };
}

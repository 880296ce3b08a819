/** Built from local fields, as `strftime_now` reads them, so that a prompt is the same in every time zone. */
export function fixedClock(): Date {
  return new Date(2026, 2, 5, 14, 7, 9);
}

/** `now` has no zone, so it is read as local time. */
export function clockOf({ now }: { readonly now?: string | undefined }): Date {
  return now === undefined ? fixedClock() : new Date(now);
}

/** Merges objects, leaving out what is undefined. Later ones win where they say anything. */
export function mergeKnown<T extends object>(...parts: (Partial<T> | undefined)[]): Partial<T> {
  const known: Partial<T> = {};
  for (const part of parts) {
    for (const key in part) if (part[key] !== undefined) known[key] = part[key];
  }
  return known;
}

/** Each value once, in order, leaving out what is undefined. */
export function distinct<T>(values: (T | undefined)[]): T[] {
  return [...new Set(values)].filter((value) => value !== undefined);
}

/** Those that pass, or all where none does. */
export function preferring<T>(all: T[], test: (item: T) => boolean): T[] {
  return all.some(test) ? all.filter(test) : all;
}

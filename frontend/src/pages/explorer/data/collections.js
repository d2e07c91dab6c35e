/** Returns a Map from each key that `getKeys` gives for an item to its `items`, largest first. */
export function groupByKeys(items, getKeys) {
  const groups = new Map();
  for (const item of items) {
    for (const key of getKeys(item)) appendToGroup(groups, key, item);
  }
  return new Map([...groups].sort(([, first], [, second]) => second.length - first.length));
}

/** Appends `item` to the array under `key` in the Map `groups`. */
export function appendToGroup(groups, key, item) {
  if (groups.has(key)) groups.get(key).push(item);
  else groups.set(key, [item]);
}

/** Adds one to the number under `key` in the Map `counts`. */
export const incrementCount = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);

/** Returns the median of `numbers`, or null if there are none. */
export function computeMedian(numbers) {
  const sorted = Float64Array.from(numbers).sort();
  const middle = (sorted.length - 1) / 2;
  return sorted.length ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : null;
}

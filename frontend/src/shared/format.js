export const formatNumber = (number) => number.toLocaleString("en");

/** Returns `fraction` as a whole percentage that is never rounded to 0% or 100%. */
export function formatPercent(fraction) {
  if (fraction > 0 && fraction < 0.005) return "<1%";
  if (fraction < 1 && fraction >= 0.995) return ">99%";
  return `${Math.round(100 * fraction)}%`;
}

// Dates are ISO 8601 strings, "2027-01-04", and are computed in UTC.
const DAY_MILLISECONDS = 86_400_000;

export const isDate = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && !isNaN(Date.parse(text));

export const addDays = (date, dayCount) =>
  new Date(Date.parse(date) + dayCount * DAY_MILLISECONDS).toISOString().slice(0, 10);

export const getMonday = (date) => addDays(date, -((new Date(date).getUTCDay() + 6) % 7));

export const countWeeks = (monday, date) =>
  Math.floor((Date.parse(date) - Date.parse(monday)) / (7 * DAY_MILLISECONDS));

const DAY_OPTIONS = { timeZone: "UTC", month: "short", day: "numeric" };
const dayFormat = new Intl.DateTimeFormat("en", DAY_OPTIONS);
const dateFormat = new Intl.DateTimeFormat("en", { ...DAY_OPTIONS, year: "numeric" });
export const formatDay = (date) => dayFormat.format(new Date(date));
export const formatDate = (date) => dateFormat.format(new Date(date));

export function formatDuration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} days`;
}

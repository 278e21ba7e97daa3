import { utcMonday } from "d3-time";
import { format, type Span } from "../text/time";

const weekOf = (time: Date) => format(+time, "utc", "%G-W%V");

/** The ISO weeks that have records, the latest first, and the latest of them that has ended, if any has. */
export function weeksOf([since, until]: Span, now: number): { names: Record<string, string>; usual: string } {
  const mondays = utcMonday.range(utcMonday.floor(new Date(since)), new Date(until + 1)).reverse();
  const over = (monday: Date) => +utcMonday.offset(monday) <= now;
  const name = (monday: Date) =>
    `${weekOf(monday)}, from ${format(+monday, "utc", "%-d %b")}${over(monday) ? "" : " (not over)"}`;
  return {
    names: Object.fromEntries(mondays.map((monday) => [weekOf(monday), name(monday)])),
    usual: weekOf(mondays.find(over) ?? new Date(until)),
  };
}

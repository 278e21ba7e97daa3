import { scaleTime, scaleUtc } from "d3-scale";
import { format, type Span, type Zone } from "../text/time";

export interface Tick {
  time: number;
  text: string;
}

/** About so many round instants, each spelt as finely as their distance needs. */
export function timeTicks(span: Span, count: number, zone: Zone): Tick[] {
  const times = (zone === "utc" ? scaleUtc() : scaleTime()).domain(span).ticks(Math.max(count, 1)).map(Number);
  const fine = times.some((time) => time % 1000) ? "%H:%M:%S.%L" : times.some((time) => time % 60_000) ? "%H:%M:%S" : "%H:%M";
  const pattern = span[1] - span[0] > 3e10 ? "%b %Y" : "%b %-d";
  return times.map((time) => ({ time, text: format(time, zone, format(time, zone, fine) === "00:00" ? pattern : fine) }));
}

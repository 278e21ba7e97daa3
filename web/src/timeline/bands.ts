import { sum } from "d3-array";
import type { Cell } from "../api/types";
import { ms, type Span } from "../text/time";
import type { Point } from "./marks";
import { bucketWidth } from "./warp";

/** A stretch whose updates are too close to draw one by one. */
export interface Band {
  span: Span;
  perSecond: number;
  steps: { span: Span; perSecond: number }[];
}

const leastCells = 6;
const leastUpdates = 15;
// A step of fewer updates would show where the buckets happen to fall, and not the rate.
const updatesPerStep = 8;

/** Separates the updates that make bands from the points that stay points. */
export function bandsOf(points: Point[], x: (time: number) => number): { bands: Band[]; apart: Point[] } {
  const runs: Cell[][] = [];
  for (const { cell } of points) {
    if (!cell?.updates) continue;
    const run = runs.at(-1);
    const last = run?.at(-1);
    if (run && last && x(ms(cell.first)) - x(ms(last.last)) <= 1.5 * bucketWidth) run.push(cell);
    else runs.push([cell]);
  }
  const dense = runs.filter((run) => run.length >= leastCells && sum(run, (cell) => cell.updates) >= leastUpdates);
  const banded = new Set(dense.flat());
  return {
    bands: dense.map(bandOf),
    apart: points.filter(({ cell }) => !cell || cell.op !== "update" || !banded.has(cell)),
  };
}

/** A rate counts the intervals between updates, so the first update only starts the clock. */
function bandOf(run: Cell[]): Band {
  const start = ms(run[0]?.first ?? "");
  const steps: Band["steps"] = [];
  const all = sum(run, (cell) => cell.updates) - 1;
  let [since, counted, left] = [start, -1, all + 1];
  for (const cell of run) {
    counted += cell.updates;
    left -= cell.updates;
    if (left > 0 && (counted < updatesPerStep || left < updatesPerStep / 2)) continue;
    const until = Math.max(ms(cell.last), since + 1);
    steps.push({ span: [since, until], perSecond: (counted * 1000) / (until - since) });
    [since, counted] = [until, 0];
  }
  return { span: [start, since], perSecond: (all * 1000) / (since - start), steps };
}

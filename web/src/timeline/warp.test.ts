import { pairs, range } from "d3-array";
import { expect, test } from "vitest";
import type { Span } from "../text/time";
import { edgesOf, foldsOf, scaleOf, viewBetween, warpOf, wholeOf } from "./warp";

const start = Date.UTC(2026, 2, 1);
const span = (since: number, until: number): Span => [start + since * 1000, start + until * 1000];

test("a long silence folds so that the bursts around it can be read", () => {
  const warp = warpOf(span(0, 3604), foldsOf(span(0, 3604), [span(2, 3602)]));
  const scale = scaleOf(warp, wholeOf(warp), 1000);
  for (const [since, until] of [span(0, 2), span(3602, 3604)]) expect(scale.x(until) - scale.x(since)).toBeGreaterThan(300);
  for (const x of range(-500, 1500, 37)) expect(scale.x(scale.time(x))).toBeCloseTo(x, 2);
  expect(pairs(edgesOf(scale)).every(([a, b]) => a < b)).toBe(true);
});

test("a lull that is shorter than the rest, or is all there is, stays open", () => {
  expect(foldsOf(span(0, 100), [span(10, 50)])).toEqual([]);
  expect(foldsOf(span(0, 100), [span(0, 100)])).toEqual([]);
});

test("zooming stops before it is absurd", () => {
  const scale = scaleOf(warpOf(span(0, 1), []), span(0, 1), 1000);
  expect(viewBetween(scale, 0, 1)).toBe(scale.view);
  expect(viewBetween(scale, -1e15, 1e15)).toBe(scale.view);
});

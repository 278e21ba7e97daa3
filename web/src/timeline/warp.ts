import { scaleLinear } from "d3-scale";
import type { Span } from "../text/time";

/** Maps time onto the timeline's whole length, 0 to 1, with long silences folded. It goes on beyond both ends. */
export interface Warp {
  position: (time: number) => number;
  time: (position: number) => number;
  folds: Span[];
}

/** The part of a warp that is on screen. */
export interface Scale {
  x: (time: number) => number;
  time: (x: number) => number;
  view: Span;
  width: number;
  folds: Span[];
}

const mostFolds = 4;
const shortestLull = 5000;
const padding = 0.035;

const length = ([since, until]: Span) => until - since;

/** A lull is worth folding if it is longer than everything else together, the longer lulls aside. */
export function foldsOf(window: Span, lulls: Span[]): Span[] {
  let left = length(window);
  let chosen = 0;
  let kept = left;
  for (const [i, lull] of lulls.slice(0, mostFolds).entries()) {
    left -= length(lull);
    if (length(lull) >= Math.max(left, shortestLull) && left >= 20) [chosen, kept] = [i + 1, left];
  }
  return lulls
    .slice(0, chosen)
    .map((lull): Span => {
      // The marks at a lull's ends stay clear of the fold.
      const margin = Math.min(length(lull) / 10, kept / 12);
      return [lull[0] + margin, lull[1] - margin];
    })
    .sort((a, b) => a[0] - b[0]);
}

export function warpOf(window: Span, folds: Span[]): Warp {
  const foldShare = folds.length > 1 ? 0.1 : 0.16;
  const kept = length(window) - folds.reduce((sum, fold) => sum + length(fold), 0);
  const perMillisecond = (1 - 2 * padding - foldShare * folds.length) / kept;
  const times = [window[0] - padding / perMillisecond, ...folds.flat(), window[1] + padding / perMillisecond];
  let reached = 0;
  const positions = times.map(
    (time, i) => (reached += i > 0 && i % 2 === 0 ? foldShare : (time - (times[i - 1] ?? time)) * perMillisecond),
  );
  const scale = scaleLinear(times, positions);
  return { position: scale, time: (position) => scale.invert(position), folds };
}

export const wholeOf = (warp: Warp): Span => [warp.time(0), warp.time(1)];

export function scaleOf(warp: Warp, view: Span, width: number): Scale {
  const pixels = scaleLinear(view.map(warp.position), [0, width]);
  return {
    x: (time) => pixels(warp.position(time)),
    time: (x) => warp.time(pixels.invert(x)),
    view,
    width,
    folds: warp.folds.filter(([since, until]) => until > view[0] && since < view[1]),
  };
}

const shortestView = 20;
const earliest = Date.UTC(2000, 0);
const latest = Date.UTC(2100, 0);

/** The view between two places on screen, which may lie beyond its edges. It is the present one if that would be absurd. */
export function viewBetween(scale: Scale, left: number, right: number): Span {
  const view: Span = [scale.time(left), scale.time(right)];
  return isSane(view) ? view : scale.view;
}

export const isSane = (view: Span): boolean => length(view) >= shortestView && view[0] >= earliest && view[1] <= latest;

/** Pixels for each bucket that the server counts in. */
export const bucketWidth = 6;

/** Bucket edges for the view and a quarter of it on each side, so that a short pan needs nothing new. */
export function edgesOf(scale: Scale): number[] {
  const edges = new Set<number>();
  for (let x = -scale.width / 4; x <= scale.width * 1.25; x += Math.max(bucketWidth, scale.width / 1000)) {
    edges.add(Math.round(scale.time(x)));
  }
  return [...edges];
}

import { pairs } from "d3-array";
import { useZone } from "../shell/preferences";
import { timeTicks, type Tick } from "../parts/ticks";
import { duration, format, patterns, type Span, type Zone } from "../text/time";
import { extent } from "./shapes";
import type { Scale } from "./warp";

const tickRoom = 105;

/** Each stretch between folds has ticks of its own, as has a fold that the user has zoomed into. */
export function ticksOf(scale: Scale, zone: Zone): Tick[] {
  const bends = scale.folds.flat().filter((time) => time > scale.view[0] && time < scale.view[1]);
  let taken = -Infinity;
  return pairs([scale.view[0], ...bends, scale.view[1]])
    .flatMap((span: Span) => {
      const width = scale.x(span[1]) - scale.x(span[0]);
      const folded = scale.folds.some(([since, until]) => span[0] >= since && span[1] <= until);
      return folded && width < 3 * tickRoom ? [] : timeTicks(span, width / tickRoom, zone);
    })
    .filter(({ time, text }) => {
      const [x, half] = [scale.x(time), text.length * 3.4];
      if (x - half < Math.max(taken, 0) || x + half > scale.width) return false;
      taken = x + half + 10;
      return true;
    });
}

export function Axis({ scale, ticks }: { scale: Scale; ticks: Tick[] }) {
  const zone = useZone();
  const [first, last] = scale.view.map((time) => format(time, zone, patterns.day));
  return (
    <div className="axis">
      <div className="gutter">
        {first === last ? first : `${first} to ${last}`} {zone === "utc" ? "UTC" : format(scale.view[0], zone, "%Z")}
        <span>{duration((scale.view[1] - scale.view[0]) / 1000)} in view</span>
      </div>
      <svg width={scale.width} height={40} aria-hidden>
        {ticks.map(({ time, text }) => (
          <text key={time} x={scale.x(time)} y={33} textAnchor="middle">
            {text}
          </text>
        ))}
        {scale.folds.map(([since, until]) => {
          const place = extent(scale, since, until);
          if (!place) return null;
          return (
            <g key={since} className="fold-label">
              <rect {...place} y={3} height={17} rx={4} />
              <text x={place.x + place.width / 2} y={15.5} textAnchor="middle">
                {duration((until - since) / 1000)}
                {place.width > 100 && " folded"}
              </text>
            </g>
          );
        })}
      </svg>
    </div>
  );
}

/** What lies behind every row: the grid, the folds, and the finding's own span. */
export function Backdrop({ scale, ticks, bounds }: { scale: Scale; ticks: Tick[]; bounds: number[] }) {
  const line = (time: number, className: string) => (
    <div key={className + String(time)} className={className} style={{ left: scale.x(time) }} />
  );
  return (
    <div className="backdrop" style={{ width: scale.width }} aria-hidden>
      {scale.folds.map(([since, until]) => {
        const place = extent(scale, since, until);
        return place && <div key={since} className="fold" style={{ left: place.x, width: place.width }} />;
      })}
      {ticks.map(({ time }) => line(time, "grid-line"))}
      {[...new Set(bounds)].map((time) => line(time, "bound"))}
    </div>
  );
}

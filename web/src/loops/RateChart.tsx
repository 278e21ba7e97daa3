import { max } from "d3-array";
import { scaleLinear } from "d3-scale";
import type { Rate } from "../api/types";
import { timeTicks } from "../parts/ticks";
import { useWidth } from "../parts/useWidth";
import { useZone } from "../shell/preferences";
import { format, spanOf, type Span } from "../text/time";
import { brief, count, rate } from "../text/words";

const margin = { left: 44, right: 8, top: 16, bottom: 20 };

/** Writes a second over time. A bucket that nobody watched has no rate, and is hatched. */
export function RateChart({ writes, loop, height }: { writes: Rate; loop: Span; height: number }) {
  const [measure, width] = useWidth();
  const zone = useZone();
  const window = spanOf(writes.window);
  const points = writes.points.map((point) => ({
    ...point,
    span: spanOf(point),
    perSecond: point.writes / (point.watchedSeconds || NaN),
  }));
  const peak = max(points, (point) => point.perSecond) ?? 0;
  const x = scaleLinear(window, [margin.left, width - margin.right]).clamp(true);
  const y = scaleLinear([0, peak || 1], [height - margin.bottom, margin.top]).nice(3);
  const across = ([since, until]: Span) => ({ x: x(since), width: Math.max(x(until) - x(since), 0) });
  return (
    <div className="chart" ref={measure} style={{ height }}>
      {width > 0 && (
        <svg width={width} height={height} role="img" aria-label={`Writes over time, which peak at ${rate(peak)}`}>
          <rect className="highlight" {...across(loop)} y={0} height={y(0)} />
          <text x={x(loop[0]) + 5} y={11}>
            loop
          </text>
          {y.ticks(2).map((tick) => (
            <g key={tick}>
              <line x1={margin.left} x2={width - margin.right} y1={y(tick)} y2={y(tick)} />
              <text x={margin.left - 6} y={y(tick) + 4} textAnchor="end">
                {brief(tick)}/s
              </text>
            </g>
          ))}
          {points.map(
            ({ span, perSecond, writes: n }) =>
              perSecond > 0 && (
                <rect key={span[0]} className="series-0 column" {...across(span)} y={y(perSecond)} height={y(0) - y(perSecond)}>
                  <title>{`${format(span[0], zone)}: ${count(n, "write")}, ${rate(perSecond)}`}</title>
                </rect>
              ),
          )}
          {timeTicks(window, width / 110, zone).map(
            ({ time, text }) =>
              x(time) < width - 30 && (
                <text key={time} x={x(time)} y={height - 4} textAnchor="middle">
                  {text}
                </text>
              ),
          )}
        </svg>
      )}
      {points.map(({ span, watchedSeconds }) => {
        const { x: left, width: wide } = across(span);
        return (
          watchedSeconds === 0 && (
            <div key={span[0]} className="gap" title="Not recorded" style={{ left, width: wide, bottom: margin.bottom }} />
          )
        );
      })}
    </div>
  );
}

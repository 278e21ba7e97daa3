import { group } from "d3-array";
import { scaleLog } from "d3-scale";
import { rate } from "../text/words";
import { bandsOf, type Band } from "./bands";
import type { Bar, BarStyle, Link, Mark, Marks } from "./marks";
import { baseline, detailHeight, extent, heightOf, outlines } from "./shapes";
import type { Scale } from "./warp";

const thickness: Record<BarStyle, number> = {
  life: 6,
  hearsay: 6,
  unsure: 6,
  terminating: 12,
  phase: 16,
  finalizer: 16,
  critical: 16,
};
const middleOf = (bar: Bar) => (thickness[bar.style] === 16 ? detailHeight / 2 : baseline);

/** A row's marks. Points of one shape make one path, which keeps panning smooth. */
export function Drawing({ marks, scale, ringed }: { marks: Marks; scale: Scale; ringed: Mark[] }) {
  const { bands, apart } = bandsOf(marks.points, scale.x);
  const byShape = group(apart, (point) => point.shape);
  return (
    <>
      {marks.bars.map((bar, i) => (
        <BarShape key={i} bar={bar} scale={scale} last={i === marks.bars.length - 1} />
      ))}
      {marks.links.map((link, i) => (
        <Arc key={i} link={link} scale={scale} />
      ))}
      {bands.map((band, i) => (
        <BandShape key={i} band={band} scale={scale} />
      ))}
      {(Object.keys(outlines) as (keyof typeof outlines)[]).map((shape) => {
        const outline = byShape.get(shape)?.map((point) => outlines[shape](scale.x(point.time), heightOf(point)));
        return outline && <path key={shape} className={`mark ${shape}`} d={outline.join("")} />;
      })}
      {ringed.map((mark, i) => {
        if ("shape" in mark) return <circle key={i} className="ring" cx={scale.x(mark.time)} cy={heightOf(mark)} r={8.5} />;
        const [place, height] = [extent(scale, mark.time, mark.until), thickness[mark.style] + 2];
        return place && <rect key={i} className="ring" {...place} y={middleOf(mark) - height / 2} height={height} rx={3} />;
      })}
    </>
  );
}

const letterWidth = 6.1;

function BarShape({ bar, scale, last }: { bar: Bar; scale: Scale; last: boolean }) {
  const place = extent(scale, bar.time, bar.until);
  if (!place) return null;
  const [middle, height, right] = [middleOf(bar), thickness[bar.style], place.x + place.width];
  const { label = "" } = bar;
  const room = Math.floor((right - Math.max(place.x, 0) - 10) / letterWidth);
  const inside = room >= 5 && (bar.style === "phase" || room >= label.length || right > scale.width / 2);
  const short = label.split(" · ")[0] ?? "";
  const text = !inside || room >= label.length ? label : room > short.length + 9 ? `${label.slice(0, room - 1)}…` : short;
  return (
    <g className={`bar ${bar.style}`}>
      <rect {...place} y={middle - height / 2} height={height} rx={2} />
      {bar.open && <path d={`M${right + 1},${middle - height / 2}l7,${height / 2}l-7,${height / 2}z`} />}
      {label && (inside ? text.length <= room : last && right + (text.length + 2) * letterWidth < scale.width) && (
        <text
          className={inside ? "inside" : undefined}
          x={inside ? Math.max(place.x, 0) + 6 : right + (bar.open ? 12 : 5)}
          y={middle + 4}
        >
          {text}
        </text>
      )}
    </g>
  );
}

function Arc({ link, scale }: { link: Link; scale: Scale }) {
  const place = extent(scale, ...link.span);
  if (!place) return null;
  const { x, width } = place;
  const bend = Math.min(8, width / 2);
  return (
    <g className="link">
      <path d={`M${x},${baseline - 6}q0,-4 ${bend},-4h${width - 2 * bend}q${bend},0 ${bend},4`} />
      {width > link.label.length * letterWidth && (
        <text x={x + width / 2} y={baseline + 3} textAnchor="middle">
          {link.label}
        </text>
      )}
    </g>
  );
}

// One scale for all lanes, from a write a minute to 20 a second, so that equal rates look equal.
const halfThickness = scaleLog([1 / 60, 20], [4, 11]).clamp(true);

function BandShape({ band, scale }: { band: Band; scale: Scale }) {
  const place = extent(scale, ...band.span);
  if (!place) return null;
  const steps = band.steps.map(({ span, perSecond }) => {
    const half = halfThickness(perSecond);
    return `M${scale.x(span[0])},${baseline - half}H${scale.x(span[1])}v${2 * half}H${scale.x(span[0])}z`;
  });
  return (
    <g className="band">
      <path d={steps.join("")} />
      {place.width > 50 && (
        <text x={place.x + place.width / 2} y={baseline - 13} textAnchor="middle">
          {rate(band.perSecond)}
        </text>
      )}
    </g>
  );
}

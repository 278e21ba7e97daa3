import type { ReactNode } from "react";
import type { Shape } from "./marks";
import { outlines } from "./shapes";

const point = (shape: Shape) => <path className={`mark ${shape}`} d={outlines[shape](9, 8)} />;

const bar = (className: string, height: number) => (
  <g className={className}>
    <path d={`M1,${8 - height / 2}h16v${height}h-16z`} />
  </g>
);

const entries: [string, ReactNode][] = [
  ["created", point("create")],
  ["first seen", point("baseline")],
  ["updated", point("update")],
  ["update rate", <path key="band" className="mark update" d="M1,5h5v-3h6v2h5v8h-5v2h-6v-3h-5z" />],
  ["terminating", bar("bar terminating", 10)],
  ["gone", point("delete")],
  ["Event", point("event")],
  ["Warning", point("warning")],
  ["request", point("request")],
];

export function Legend() {
  return (
    <ul className="legend" aria-label="Legend">
      {entries.map(([name, shape]) => (
        <li key={name}>
          <svg width={18} height={16} aria-hidden>
            {shape}
          </svg>
          {name}
        </li>
      ))}
      <li>
        <span className="swatch gap" />
        not recorded
      </li>
    </ul>
  );
}

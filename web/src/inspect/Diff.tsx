import { useMemo } from "react";
import { Notice } from "../parts/states";
import { count } from "../text/words";
import { compare } from "./compare";

const elements = { "-": "del", "+": "ins", " ": "div" } as const;

export function Diff({ before, after }: { before: string; after: string }) {
  const entries = useMemo(() => compare(before, after), [before, after]);
  if (before === after) return <Notice>The two have the same content.</Notice>;
  if (!entries) return <Notice>The two differ too much to compare line by line. Each can be read whole.</Notice>;
  return (
    <div className="code diff" role="group" aria-label="Diff">
      {entries.map((entry, i) => {
        if (typeof entry === "number") {
          return (
            <div key={i} className="skipped">
              {count(entry, "unchanged line")}
            </div>
          );
        }
        const Element = elements[entry.sign];
        return (
          <Element key={i}>
            <span className="sign">{entry.sign}</span>
            <span>{entry.parts.map(({ text, marked }, j) => (marked ? <mark key={j}>{text}</mark> : text))}</span>
          </Element>
        );
      })}
    </div>
  );
}

import { diffLines, diffWordsWithSpace } from "diff";

export interface Line {
  sign: "-" | "+" | " ";
  /** A changed word, in a line that was edited rather than replaced, is marked. */
  parts: { text: string; marked: boolean }[];
}

/** A number stands for so many unchanged lines left out. */
export type Entry = Line | number;

const context = 3;
const patience = 1000;

const linesOf = (text: string) => text.replace(/\n$/, "").split("\n");
const whole = (sign: Line["sign"], text: string): Line => ({ sign, parts: [{ text, marked: false }] });

/** Compares two YAML texts. It gives up, with undefined, on two that are too unlike to compare in a second. */
export function compare(before: string, after: string): Entry[] | undefined {
  const changes = diffLines(before, after, { timeout: patience });
  if (!changes) return undefined;
  const lines = changes.flatMap((change, i): Line[] => {
    const texts = linesOf(change.value);
    if (!change.added && !change.removed) return texts.map((text) => whole(" ", text));
    const other = changes[change.added ? i - 1 : i + 1];
    const counterparts = other && (other.added || other.removed) && other.count === change.count ? linesOf(other.value) : [];
    return texts.map((text, j) => edited(change.added ? "+" : "-", text, counterparts[j]));
  });
  return abridge(lines);
}

function edited(sign: "-" | "+", text: string, counterpart: string | undefined): Line {
  const words = counterpart === undefined ? undefined : diffWordsWithSpace(counterpart, text, { maxEditLength: 40 });
  if (!words) return whole(sign, text);
  return { sign, parts: words.filter((word) => !word.removed).map((word) => ({ text: word.value, marked: word.added })) };
}

/** Keeps the changes, their neighbours, and the keys that they stand under. */
function abridge(lines: Line[]): Entry[] {
  const kept = new Set<number>();
  const parents: { index: number; indent: number }[] = [];
  for (const [index, { sign, parts }] of lines.entries()) {
    const indent = parts[0]?.text.search(/\S/) ?? 0;
    // A list's dashes stand as far in as their key.
    const depth = parts[0]?.text[indent] === "-" ? indent + 1 : indent;
    while ((parents.at(-1)?.indent ?? -Infinity) >= depth) parents.pop();
    if (sign !== " ") {
      for (const parent of parents) kept.add(parent.index);
      for (let near = index - context; near <= index + context; near++) kept.add(near);
    }
    if (depth >= 0) parents.push({ index, indent: depth });
  }
  const entries: Entry[] = [];
  for (const [index, line] of lines.entries()) {
    const last = entries.at(-1);
    if (kept.has(index)) entries.push(line);
    else if (typeof last === "number") entries[entries.length - 1] = last + 1;
    else entries.push(1);
  }
  return entries;
}

import { expect, test } from "vitest";
import { compare } from "./compare";

test("a diff keeps the keys above a change, and marks the changed word", () => {
  const object = (size: string) =>
    `kind: Widget\nspec:\n${[1, 2, 3, 4, 5].map((n) => `  key${n}: 0\n`).join("")}  size: ${size}\n`;
  const lines = compare(object("small"), object("large"))?.map((entry) =>
    typeof entry === "number"
      ? entry
      : entry.sign + entry.parts.map(({ text, marked }) => (marked ? `[${text}]` : text)).join(""),
  );
  expect(lines).toEqual([1, " spec:", 2, "   key3: 0", "   key4: 0", "   key5: 0", "-  size: [small]", "+  size: [large]"]);
});

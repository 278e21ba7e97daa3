import { expect, test } from "vitest";
import { weeksOf } from "./weeks";

const day = (text: string) => Date.parse(text);

test("weeks run across New Year, and the usual one is the last that is over", () => {
  const { names, usual } = weeksOf([day("2026-12-27"), day("2027-01-04")], day("2027-01-05"));
  expect(Object.values(names)).toEqual(["2027-W01, from 4 Jan (not over)", "2026-W53, from 28 Dec", "2026-W52, from 21 Dec"]);
  expect(usual).toBe("2026-W53");
});

test("a first week is shown before it is over", () => {
  expect(weeksOf([day("2027-01-05"), day("2027-01-06")], day("2027-01-06")).usual).toBe("2027-W01");
});

import { expect, test } from "vitest";
import { duration } from "./time";

test.each([
  [0, "0s"],
  [0.305, "305ms"],
  [59.96, "1m0s"],
  [291.04, "4m51s"],
  [3599.7, "1h0m"],
  [13 * 86_400, "13d0h"],
])("%d seconds are %s", (seconds, text) => expect(duration(seconds)).toBe(text));

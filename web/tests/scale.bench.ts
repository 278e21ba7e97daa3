import { expect, type Page } from "@playwright/test";
import { median, quantile, range } from "d3-array";
import { test } from "./fixtures";
import { at, sighting } from "./service";

/** From the start of a navigation to the first frame that has a selector and nothing still loading. */
async function timeToShow(page: Page, url: string, selector: string): Promise<string> {
  const times: number[] = [];
  while (times.length < 7) {
    await page.goto("about:blank");
    await page.goto(url, { waitUntil: "commit" });
    const shown = await page.waitForFunction(
      (wanted) => document.querySelector(wanted) && !document.querySelector(".loading, .plot.unread") && performance.now(),
      selector,
    );
    times.push(Math.round(Number(await shown.jsonValue())));
  }
  return `median ${median(times) ?? 0} ms of ${times.join(", ")}`;
}

/** The time between frames while each one turns the wheel over an element. */
async function frameTimes(page: Page, selector: string): Promise<string> {
  const gaps = await page.locator(selector).evaluate(async (element) => {
    const stamps: number[] = [];
    for (let frame = 0; frame < 240; frame++) {
      element.dispatchEvent(new WheelEvent("wheel", { deltaX: frame % 120 < 60 ? 4 : -4, bubbles: true, cancelable: true }));
      stamps.push(await new Promise(requestAnimationFrame));
    }
    return stamps.slice(1).map((stamp, i) => stamp - (stamps[i] ?? 0));
  });
  return [0.5, 0.95].map((level) => `p${level * 100} ${quantile(gaps, level)?.toFixed(1) ?? ""} ms`).join(", ");
}

test("2,000 lanes and 100,000 changes", async ({ page, empty }) => {
  const lines = range(100_000).map((i) => {
    const [lane, round] = [i % 2000, Math.floor(i / 2000)];
    return sighting(round * 70 + ((i * 7919) % 69), round ? "MODIFIED" : "ADDED", `widget-${lane}`, {}, { spec: { round } });
  });
  await empty.load(lines.sort().join(""), "--cluster", "hub");
  console.log("shown:", await timeToShow(page, `${empty.url}/browse?cluster=hub`, ".plot .mark"));
  await expect(page.getByText("2,000 lanes")).toBeVisible();
  console.log("frames while panning:", await frameTimes(page, ".area"));
  await page.waitForURL(/from=/);
  await page.screenshot({ path: "test-results/lanes.png" });
});

test("3,500 clusters", async ({ page, empty }) => {
  const clusters = range(3500).map((i) => `edge-${String(i).padStart(4, "0")}`);
  const records = clusters.map((cluster, i) => {
    const span = (name: string, since: number, until: number) => ({
      source: "run",
      span: name,
      since: at(since),
      until: at(until),
      watched: ["Widget.example.com"],
    });
    const coverage = i % 7 ? [span("1", 0, 86_400)] : [span("1", 0, 20 * i), span("2", 20 * i + 7200, 86_400)];
    return { cluster, coverage };
  });
  const count = records.flatMap(({ coverage }) => coverage).length;
  await empty.load(
    [{ fleetline: "export", version: 1, clusters }, ...records, { end: { records: count } }]
      .map((line) => `${JSON.stringify(line)}\n`)
      .join(""),
  );
  console.log("shown:", await timeToShow(page, empty.url, ".fleet"));
  await expect(page.getByRole("main")).toContainText("3,500");
  await page.screenshot({ path: "test-results/clusters.png" });
});

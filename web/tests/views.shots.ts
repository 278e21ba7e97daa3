import { expect } from "@playwright/test";
import { settled, test, views } from "./fixtures";

for (const colorScheme of ["light", "dark"] as const) {
  test(`every view, ${colorScheme}`, async ({ page, demo, empty }) => {
    await page.emulateMedia({ colorScheme });
    const all: typeof views = { ...views, welcome: () => page.goto(empty.url) };
    for (const [name, open] of Object.entries(all)) {
      await open(page, demo);
      await settled(page);
      await expect(page.getByRole("alert")).toHaveCount(0);
      await page.mouse.move(0, 0);
      await page.screenshot({ path: `test-results/${name}-${colorScheme}.png` });
    }
  });
}

import { type TestInfo, expect } from "@playwright/test";
import { seriousViolations } from "./axe";
import type { Cabinet } from "./cabinet";

/** The screen fits a phone, has no planted markup and passes axe-core. A screenshot of each width is kept. */
export async function checkScreen(
  cabinet: Cabinet,
  name: string,
  colorScheme: "light" | "dark",
  testInfo: TestInfo,
): Promise<void> {
  const { page } = cabinet;
  await page.emulateMedia({ colorScheme });
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
    expect.soft(overflow, `${name} scrolls sideways at ${width}`).toBeLessThanOrEqual(0);
    await page.screenshot({
      path: testInfo.outputPath(`${name}-${width}.png`),
      fullPage: (await page.locator("dialog[open]").count()) === 0,
      animations: "disabled",
      caret: "initial",
    });
  }
  await expect.soft(page.locator("[data-planted]"), name).toHaveCount(0);
  expect.soft(await seriousViolations(cabinet), name).toEqual([]);
}

export async function checkBothThemes(cabinet: Cabinet, name: string, testInfo: TestInfo): Promise<void> {
  for (const theme of ["dark", "light"] as const) await checkScreen(cabinet, `${name}-${theme}`, theme, testInfo);
}

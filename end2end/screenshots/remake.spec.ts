// `npm run screenshots` remakes the pictures in docs/images. With DOORPLATE_GALLERY set to a folder, it also puts
// every page there, in both themes and at both widths.

import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "../support/fixtures";
import { furnish } from "../support/furnish";

const IMAGES = path.join(import.meta.dirname, "../../docs/images");
/** Made-up figures for the 29 days before today, so that the charts have something to show. */
const EARLIER_DAYS = `
  WITH RECURSIVE days(ago) AS (SELECT 1 UNION ALL SELECT ago + 1 FROM days WHERE ago < 29),
  load AS (SELECT ago, (70 - ago + ago * ago * 7 % 19) / (1 + (ago % 7 > 4)) AS times FROM days)
  INSERT INTO usage
  SELECT team_id, caller_id, day - ago * 86400000, agent_id, tasks * times, failures * (ago * ago % 11), input_tokens * times,
    output_tokens * times, 0, cost * times, turns * times, turns * times * (900 + ago * 137 % 500)
  FROM usage, load`;

test("the pictures in the docs", async ({ server, api, owner, model }) => {
  const pages = await furnish(api, server.origin, model);
  const run = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  execFileSync("python3", ["-c", run, path.join(server.folder, "doorplate.db"), EARLIER_DAYS]);
  const save = (name: string) => owner.page.screenshot({ path: path.join(IMAGES, `${name}.png`) });
  await owner.page.setViewportSize({ width: 1280, height: 860 });
  for (const [file, page] of [
    ["overview", "overview"],
    ["agent-card", "agent"],
  ] as const) {
    await owner.open(pages[page] ?? "");
    await save(file);
  }

  await owner.page.emulateMedia({ colorScheme: "dark" });
  await owner.open(pages["partner-connect"] ?? "");
  await owner.press("Rotate");
  await owner.press("Rotate key");
  await save("partner-key");

  const gallery = process.env.DOORPLATE_GALLERY;
  if (!gallery) return;
  for (const [name, address] of Object.entries(pages)) {
    await owner.open(address);
    for (const width of [1280, 375]) {
      await owner.page.setViewportSize({ width, height: 700 });
      for (const colorScheme of ["light", "dark"] as const) {
        await owner.page.emulateMedia({ colorScheme });
        await owner.page.screenshot({
          path: path.join(gallery, `${width}-${colorScheme}-${name}.png`),
          fullPage: true,
        });
      }
    }
  }
});

// `npm run screenshots` remakes the pictures in docs/images. With DOORPLATE_GALLERY set to a folder, it also puts
// every page there, in both themes and at both widths.

import path from "node:path";
import { test } from "../support/fixtures";
import { furnish } from "../support/furnish";

const IMAGES = path.join(import.meta.dirname, "../../docs/images");

test("the pictures in the docs", async ({ server, api, owner, model }) => {
  const pages = await furnish(api, server.origin, model);
  const save = (name: string) => owner.page.screenshot({ path: path.join(IMAGES, `${name}.png`) });
  await owner.page.setViewportSize({ width: 1280, height: 900 });
  for (const [file, page] of [["overview", "overview"], ["agent-card", "agent"]] as const) {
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
        await owner.page.screenshot({ path: path.join(gallery, `${width}-${colorScheme}-${name}.png`), fullPage: true });
      }
    }
  }
});

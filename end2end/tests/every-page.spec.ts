import { seriousViolations } from "../support/axe";
import { expect, test } from "../support/fixtures";
import { furnish } from "../support/furnish";

const AWKWARD = `</textarea></title></script><img data-planted src=x> "q" 'a' &amp; %5B 😀 שלום ${"W".repeat(60)}`;

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe-core finds nothing serious on any page in the ${colorScheme} theme`, async ({
    server,
    api,
    owner,
    model,
  }) => {
    test.slow();
    await owner.page.emulateMedia({ colorScheme });
    const pages = await furnish(api, server.origin, model);
    for (const [name, address] of Object.entries(pages)) {
      await owner.open(address);
      expect.soft(await seriousViolations(owner), name).toEqual([]);
    }

    await owner.open(pages.tokens ?? "");
    await owner.press("New token");
    expect.soft(await seriousViolations(owner), "a dialog").toEqual([]);
    await owner.fill({ Name: "Deploys" });
    await owner.press("Create token");
    expect.soft(await seriousViolations(owner), "a secret on show").toEqual([]);
  });

  test(`axe-core finds nothing serious on the way in, in the ${colorScheme} theme`, async ({ server, newCabinet }) => {
    const stranger = await newCabinet();
    await stranger.page.emulateMedia({ colorScheme });
    stranger.expectRefusal(404);
    stranger.expectRefusal(422);
    for (const address of ["/cabinet/sign-in", "/cabinet/nowhere", server.setupAddress]) {
      await stranger.open(address);
      expect.soft(await seriousViolations(stranger), address).toEqual([]);
    }
    await stranger.press("Create account");
    expect.soft(await seriousViolations(stranger), "a refused field").toEqual([]);
    server.createOwner("Logistics");
    await stranger.open("/cabinet/sign-in");
    expect.soft(await seriousViolations(stranger), "the sign-in form").toEqual([]);
  });
}

test("markup, quotes, emoji, long words and right-to-left text stay text on every page, which still fits 375 pixels", async ({
  server,
  api,
  owner,
  model,
}) => {
  model.pieces = [`<think>${AWKWARD}</think>`, "It says ", AWKWARD];
  const pages = await furnish(api, server.origin, model, (text) => `${text} ${AWKWARD}`);
  const { page } = owner;
  await page.setViewportSize({ width: 375, height: 700 });
  // These show nothing that anybody typed, apart from the team's name in the menu.
  const bare = ["leave", "team", "alerts"];

  for (const [name, address] of Object.entries(pages)) {
    await owner.open(address);
    await expect.soft(page.locator("[data-planted]"), name).toHaveCount(0);
    await expect.soft(page.locator(bare.includes(name) ? "nav" : "main"), name).toContainText(AWKWARD);
    expect.soft(await page.title(), name).toMatch(/ · Doorplate$/);
    const overflow = await page.evaluate(
      () => document.documentElement.scrollWidth - document.documentElement.clientWidth,
    );
    expect.soft(overflow, `${name} scrolls sideways`).toBeLessThanOrEqual(0);
  }

  await owner.open(pages.skill ?? "");
  await expect(page).toHaveTitle(`Delivery times ${AWKWARD} · Doorplate`);
  await expect(owner.field("Body")).toHaveValue(`Parcels take two days. ${AWKWARD}`);
  const typed = `a[b]=c&d+e\n\n${AWKWARD}`;
  await owner.fill({ Body: typed });
  await owner.press("Save changes");
  await expect(owner.field("Body")).toHaveValue(typed);
  expect(await api.call("GET", (pages.skill ?? "").replace(owner.teamAddress(), ""))).toMatchObject({ body: typed });
  await expect(page.locator("[data-planted]")).toHaveCount(0);

  await owner.press("Menu");
  await owner.goTo("Audit");
  await owner.heading("Audit");
});

// Each test opens a page of the first team, switches to the second in another tab, and then acts in the first tab.

import { Api } from "../support/api";
import type { Cabinet } from "../support/cabinet";
import { test as base, expect } from "../support/fixtures";
import { OWNER, PASSWORD } from "../support/server";

const COLLEAGUE = "colleague@example.com";

interface SecondTeam {
  api: Api;
  /** A second tab of the owner's browser. */
  tab: Cabinet;
  /** Takes the tab from the first team to the second, by the team switcher. */
  switchTo: () => Promise<void>;
}

const test = base.extend<{ second: SecondTeam }>({
  second: async ({ server, owner, newCabinet }, use) => {
    const tab = await newCabinet(owner);
    await tab.open(owner.teamAddress("account"));
    await tab.press("New team");
    await tab.fill({ Name: "Purchasing" });
    await tab.press("Create team");
    await tab.goTo("API tokens");
    await tab.press("New token");
    await tab.fill({ Name: "Tests" });
    await tab.press("Create token");
    const api = new Api(server.origin, await tab.shownOnce());

    const switchTo = async () => {
      await tab.open(owner.teamAddress());
      await tab.goTo("Doorplate Logistics");
      await tab.follow("Switch to Purchasing");
      await expect(tab.sidebar).toContainText("Purchasing");
    };
    await use({ api, tab, switchTo });
    await expect(tab.sidebar).toContainText("Purchasing");
  },
});

async function listed(api: Api, path: string, field: string): Promise<unknown[]> {
  const { items } = await api.call<{ items: Record<string, unknown>[] }>("GET", path);
  return items.map((item) => item[field]);
}

async function join(cabinet: Cabinet, team: Api): Promise<void> {
  await cabinet.open((await team.call<{ url: string }>("POST", "/invitations", { email: COLLEAGUE })).url);
  if (await cabinet.field("Password").isVisible()) await cabinet.fill({ Password: PASSWORD });
  await cabinet.press("Join team");
  await cabinet.heading("Overview");
}

test("a retention applies to the team on screen", async ({ api, owner, second }) => {
  await owner.goTo("Team");
  await second.switchTo();
  await owner.press("Change");
  await owner.fill({ "Days to keep a task": "30" });
  await owner.press("Save retention");

  expect(await api.call("GET", "/team")).toMatchObject({ name: "Logistics", retention_days: 30 });
  expect(await second.api.call("GET", "/team")).toMatchObject({ name: "Purchasing", retention_days: null });
  await expect(owner.sidebar).toContainText("Logistics");
  await expect(owner.panel("Settings")).toContainText("Tasks are erased after 30 days.");

  await second.tab.goTo("Team");
  await second.tab.press("Change");
  await second.tab.fill({ "Days to keep a task": "90" });
  await second.tab.press("Save retention");
  expect(await api.call("GET", "/team")).toMatchObject({ retention_days: 30 });
  expect(await second.api.call("GET", "/team")).toMatchObject({ retention_days: 90 });
});

test("an invitation is to the team on screen", async ({ api, owner, second, newCabinet }) => {
  await owner.goTo("Team");
  await second.switchTo();
  await owner.press("Invite");
  await owner.fill({ Email: COLLEAGUE });
  await owner.press("Get invitation link");

  expect(await listed(api, "/invitations", "email")).toEqual([COLLEAGUE]);
  expect(await listed(second.api, "/invitations", "email")).toEqual([]);
  const colleague = await newCabinet();
  await colleague.open(await owner.shownOnce());
  await colleague.heading("Join Logistics");
});

test("a new skill goes to the team on screen", async ({ api, owner, second }) => {
  await owner.open(owner.teamAddress("skills/new"));
  await second.switchTo();
  await owner.fill({ Name: "Returns", Description: "Explains returns.", Body: "Return goods in 30 days." });
  await owner.press("Create skill");

  await owner.heading("Returns");
  expect(await listed(api, "/skills", "name")).toEqual(["Returns"]);
  expect(await listed(second.api, "/skills", "name")).toEqual([]);
});

test("a token is for the team on screen", async ({ server, owner, second }) => {
  await owner.goTo("API tokens");
  await second.switchTo();
  await owner.press("New token");
  await owner.fill({ Name: "Reports" });
  await owner.press("Create token");

  const script = new Api(server.origin, await owner.shownOnce());
  expect(await script.call("GET", "/team")).toMatchObject({ name: "Logistics" });
  expect(await listed(second.api, "/tokens", "name")).toEqual(["Tests"]);
});

test("a member of both teams is removed from the one on screen", async ({ api, owner, second, newCabinet }) => {
  const colleague = await newCabinet();
  await join(colleague, api);
  const logistics = colleague.teamAddress();
  await join(colleague, second.api);
  await owner.goTo("Team");
  await owner.follow("Remove…");
  await second.switchTo();
  await owner.press("Remove member");

  expect(await listed(api, "/members", "email")).toEqual([OWNER]);
  expect(await listed(second.api, "/members", "email")).toEqual([COLLEAGUE, OWNER]);
  colleague.expectRefusal(404);
  await colleague.open(logistics);
  await colleague.heading("Not found");
  await colleague.follow("Go to the start");
  await expect(colleague.sidebar).toContainText("Purchasing");
});

test("a link into one's other team opens, also by way of signing in", async ({ owner, second, newCabinet }) => {
  const agent = await second.api.create("/agents", { name: "Tender desk", description: "Answers suppliers." });
  const link = second.tab.teamAddress(`agents/${agent}`);
  await owner.open(link);
  await owner.heading("Tender desk");

  const laptop = await newCabinet();
  await laptop.open(link);
  await laptop.fill({ Email: OWNER, Password: PASSWORD });
  await laptop.press("Sign in");
  await laptop.heading("Tender desk");
});

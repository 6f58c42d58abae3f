import { text } from "node:stream/consumers";
import { ask, knock } from "../support/api";
import type { Cabinet } from "../support/cabinet";
import { expect, test } from "../support/fixtures";

const DEPOT = { name: "Depot", description: "Knows the stock." };
const STOCK: [string, string, string] = ["Stock", "Counts crates.", "We hold seven crates of bolts."];

function figure(cabinet: Cabinet, name: string) {
  return cabinet.page.locator(".figures > div").filter({ has: cabinet.page.getByText(name, { exact: true }) });
}

test("an owner prices an agent and caps a partner, and sees the spend and the cap fill", async ({
  server,
  api,
  owner,
}) => {
  const agent = await api.openAgent(DEPOT, STOCK);
  const door = `${server.origin}/a2a/v1/agents/${agent.id}`;
  const main = owner.page.getByRole("main");
  owner.expectRefusal(422);

  await owner.open(owner.teamAddress(`agents/${agent.id}`));
  await owner.fill({ "Price per task": "-1" });
  await owner.press("Save price");
  await expect(owner.panel("Price")).toContainText("must be from 0 to 10000 dollars");
  await owner.fill({ "Price per task": "$0.25" });
  await owner.press("Save price");
  expect(await api.call("GET", `/agents/${agent.id}`)).toMatchObject({ task_price: 0.25 });

  await owner.open(owner.teamAddress("partners/new"));
  await owner.fill({ Name: "Freight", Reference: "Müller", "Tasks a month": "2" });
  await owner.press("Issue key");
  await expect(main).toContainText("The reference must be printable ASCII");
  await owner.fill({ Reference: "C-1042" });
  await owner.press("Issue key");
  const key = await owner.shownOnce();
  await ask(door, key, "Bolts?");
  await ask(door, key, "Crates?");
  expect((await knock(door, key, "Nuts?")).status).toBe(429);

  await owner.goTo("Overview");
  await expect(owner.panel("Needs attention")).toContainText("Has used 2 of its 2 monthly tasks.");
  await api.partner("Rail", [agent.id]);
  await owner.goTo("Partners");
  await owner.fill({ "Search partners": "c-1042" });
  await expect(owner.row("Rail")).toHaveCount(0);
  await owner.follow("Freight");
  await expect(figure(owner, "Spend")).toContainText("$0.50");
  await expect(figure(owner, "Monthly tasks")).toContainText("2 of 2");

  await owner.follow("Settings");
  await expect(owner.field("Reference")).toHaveValue("C-1042");
  await owner.fill({ "Tasks a month": "" });
  await owner.press("Save changes");
  await ask(door, key, "Nuts?");
  await owner.follow("Usage");
  await expect(figure(owner, "Monthly tasks")).toContainText("no cap");
});

test("a usage page shows a month or a range, and its CSV follows the choice", async ({ server, api, owner }) => {
  const agent = await api.openAgent(DEPOT, STOCK);
  const partner = await api.partner("Freight", [agent.id]);
  await ask(`${server.origin}/a2a/v1/agents/${agent.id}`, partner.key, "Bolts?");
  const { page } = owner;
  const today = new Date().toISOString().slice(0, 10);
  const link = page.getByRole("link", { name: "Download CSV" });
  const shows = async (period: RegExp, calls: number) => {
    await expect(link).toHaveAttribute("href", period);
    await expect(figure(owner, "Calls").locator(".value")).toHaveText(String(calls));
    const started = page.waitForEvent("download");
    await link.click();
    const lines = (await text(await (await started).createReadStream())).trim().split("\r\n");
    expect(lines).toHaveLength(1 + calls);
  };

  for (const address of [undefined, `partners/${partner.id}`, `agents/${agent.id}/usage`]) {
    await owner.open(owner.teamAddress(address));
    await owner.field("Period").selectOption("Last month");
    await shows(/month=\d{4}-\d\d$/, 0);
    await owner.field("Period").selectOption("This month");
    await shows(new RegExp(`month=${today.slice(0, 7)}$`), 1);
    await owner.field("Period").selectOption("Any month");
    await owner.fill({ Month: "2024-02" });
    await shows(/month=2024-02$/, 0);
    await owner.field("Period").selectOption("Range of dates");
    await shows(new RegExp(`from=${today.slice(0, 8)}01&to=${today}$`), 1);

    await owner.fill({ To: "2024-02-10" });
    await expect(page.getByRole("main")).toContainText("The range ends before it begins. Showing the last 30 days.");
    await expect(owner.field("To")).toBeFocused();
    await owner.fill({ From: "2024-02-05" });
    await shows(/from=2024-02-05&to=2024-02-10$/, 0);
    await expect(page.getByRole("main")).not.toContainText("Showing the last 30 days.");
  }
});

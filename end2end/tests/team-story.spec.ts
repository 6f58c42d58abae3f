import { text } from "node:stream/consumers";
import { Api, ask, knock } from "../support/api";
import type { Cabinet } from "../support/cabinet";
import { expect, test } from "../support/fixtures";
import { OWNER, PASSWORD } from "../support/server";

const ENGINEER = "engineer@example.com";

/** Returns the address of its door. */
async function publishAgent(cabinet: Cabinet, name: string): Promise<string> {
  await cabinet.goTo("Agents");
  await cabinet.press("New agent");
  await cabinet.fill({ Name: name, Description: `Answers for the ${name}.` });
  await cabinet.press("Create agent");
  await cabinet.flip("Publish on A2A");
  return cabinet.door();
}

async function issueKey(cabinet: Cabinet, name: string, agents: string[], limits = {}): Promise<string> {
  await cabinet.open(cabinet.teamAddress("partners/new"));
  await cabinet.fill({ Name: name, ...limits });
  for (const agent of agents) await cabinet.field(agent).check();
  await cabinet.press("Issue key");
  return cabinet.shownOnce();
}

async function download(cabinet: Cabinet, link: string): Promise<string> {
  const started = cabinet.page.waitForEvent("download");
  await cabinet.page.getByRole("link", { name: link }).click();
  return text(await (await started).createReadStream());
}

test("two members let three companies call two agents, and can say who asked what, at what cost, and who changed what", async ({
  server,
  api,
  owner,
  model,
  newCabinet,
}) => {
  const engineer = await newCabinet();
  await test.step("the admin invites an engineer", async () => {
    await expect(owner.panel("Get to the first answered call")).toContainText("0 of 6 done");
    await owner.goTo("Team");
    await owner.press("Invite");
    await owner.press("Get invitation link");
    const invitation = await owner.shownOnce();
    await engineer.open(invitation);
    await engineer.fill({ Email: ENGINEER, Password: PASSWORD });
    await engineer.press("Join team");
    await engineer.heading("Overview");
    expect((await fetch(invitation)).ok).toBe(false);
  });

  const orders = await publishAgent(owner, "Order desk");
  const depot = await publishAgent(engineer, "Depot gate");
  const connection = await api.create("/connections", {
    name: "Mock",
    kind: "openai",
    base_url: model.address,
    input_price: 100,
    output_price: 100,
  });
  await api.call("PATCH", new URL(orders).pathname.replace("/a2a/v1", ""), {
    engine: { kind: "model", connection, model: "mock-small" },
  });
  const northwind = await issueKey(engineer, "Northwind", ["Order desk", "Depot gate"]);
  const contoso = await issueKey(engineer, "=Contoso", ["Order desk"], { "Tokens a month": "1,600" });
  const fabrikam = await issueKey(owner, "Fabrikam", ["Depot gate"], { "Messages a minute": "1" });

  await test.step("the partners call, each within its own grants and limits", async () => {
    await ask(orders, northwind, "Where is order 1042?");
    await ask(orders, northwind, "Why did it fail?");
    await ask(orders, contoso, "How long do parcels take?");
    await ask(depot, fabrikam, "When do you open?");
    expect((await knock(depot, fabrikam, "And close?")).status).toBe(429);
    expect((await knock(orders, fabrikam, "May I?")).status).toBe(404);
    await ask(depot, northwind, "Where do lorries go?");
  });

  await test.step("who called, and what did it cost", async () => {
    await owner.goTo("Overview");
    await expect(owner.page.locator(".figures")).toContainText(/Doors open2.*Calls5.*Failures1.*Spend\$0\.3/);
    await expect(owner.panel("Needs attention")).toContainText(/=Contoso.*Near its budget/);
    await expect(owner.row("=Contoso")).toContainText("$0.15");
    expect(await download(owner, "Download CSV")).toContain("'=Contoso");
  });

  await test.step("what did they ask", async () => {
    await owner.goTo("Conversations");
    await expect(owner.page.locator("tbody tr")).toHaveCount(4);
    await owner.field("State").selectOption("Failed");
    await expect(owner.page.locator("tbody tr")).toHaveCount(1);
    await owner.follow("Northwind");
    expect(await download(owner, "Export")).toContain("Where is order 1042?");
    await owner.fill({ "Search messages and answers": "did it" });
    await expect(owner.page.locator("tbody tr")).toHaveCount(1);
    await owner.follow("Why did it fail?");
    await expect(owner.panel("Exchange")).toContainText("The key has been disabled.");
    await owner.follow("Conversation");
    await owner.press("Erase");
    await owner.press("Erase conversation");
    await expect(owner.page.locator("tbody tr")).toHaveCount(3);
  });

  await test.step("a key is rotated with an overlap, and then paused", async () => {
    await engineer.goTo("Partners");
    await engineer.follow("Northwind");
    await expect(engineer.row("Order desk")).toContainText("$0.15");
    await engineer.follow("Connect");
    await engineer.press("Rotate");
    await engineer.press("Rotate key");
    const rotated = await engineer.shownOnce();
    for (const key of [northwind, rotated]) await ask(depot, key, "Still there?");
    await engineer.follow("Settings");
    await engineer.flip("Paused");
    expect((await knock(depot, rotated, "And now?")).ok).toBe(false);
  });

  await test.step("who changed what", async () => {
    await owner.goTo("Audit");
    await owner.field("Thing").selectOption("Partners");
    await owner.field("Who").selectOption(ENGINEER);
    await expect(owner.page.locator("tbody .subject > span")).toHaveText([
      "Partner updated",
      "Partner rotated",
      "Partner created",
      "Partner created",
    ]);
    await expect(owner.page.locator("tbody")).not.toContainText(OWNER);
  });

  await test.step("the engineer is removed, after a warning, and their sign-in and token end", async () => {
    await engineer.goTo("API tokens");
    await engineer.press("New token");
    await engineer.fill({ Name: "Reports" });
    await engineer.press("Create token");
    const script = new Api(server.origin, await engineer.shownOnce());
    await script.call("GET", "/partners");

    await owner.goTo("Team");
    await owner.follow("Leave…");
    await expect(owner.page.getByRole("main")).toContainText("The last admin cannot leave.");
    await owner.goTo("Team");
    await owner.follow("Remove…");
    await expect(owner.page.locator(".notice")).toContainText(/will stop answering.*Depot gate/);
    await owner.press("Remove member");

    await expect(script.call("GET", "/partners")).rejects.toThrow("401");
    await engineer.goTo("Agents");
    await engineer.heading("Sign in");
    await owner.goTo("Overview");
    await owner.follow("Depot gate", owner.panel("Needs attention"));
    await expect(owner.panel("Agent card")).toContainText("Published, but nothing answers.");
    await owner.press("Hand over", owner.panel("Status"));
    await owner.press("Hand over");
    await expect(owner.page.locator(".heading .badge")).toHaveText("Door open");
  });
});

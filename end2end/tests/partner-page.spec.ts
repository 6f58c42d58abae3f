import { ask, knock } from "../support/api";
import type { Cabinet } from "../support/cabinet";
import { expect, test } from "../support/fixtures";
import { checkScreen } from "../support/screen";

const DESK = { name: "Order desk", description: "Answers questions about orders and delivery times." };
const DELIVERY: [string, string, string] = ["Delivery times", "Says how long parcels take.", "Parcels take two days."];
const MARKUP = `</textarea></title><img data-planted src=x> שלום ${"W".repeat(60)}`;

function goTo(partner: Cabinet, section: string): Promise<void> {
  return partner.follow(section, partner.page.getByRole("navigation", { name: "Partner" }));
}

async function signIn(partner: Cabinet, key: string): Promise<void> {
  await partner.open("/partner");
  await partner.fill({ Key: key });
  await partner.press("Sign in");
}

test("an invited partner fetches its key, tries a question and rotates the key, and the owner sees neither key", async ({
  server,
  api,
  owner,
  newCabinet,
}) => {
  const agent = await api.openAgent(DESK, DELIVERY);
  const door = `${server.origin}/a2a/v1/agents/${agent.id}`;
  await owner.goTo("Partners");
  await owner.follow("New partner");
  await owner.fill({ Name: "Alder Freight" });
  await owner.page.getByRole("checkbox", { name: /^Let the partner fetch its key/ }).check();
  await owner.press("Issue key");
  const withdrawn = await owner.shownOnce();
  await expect(owner.page.locator(".heading .badge")).toHaveText("Invited");
  await owner.press("Withdraw");
  await owner.press("Withdraw invitation");
  await expect(owner.page.locator(".shown-once")).toHaveCount(0);
  await owner.press("Invite");
  await owner.press("Get invitation link");
  const invitation = await owner.shownOnce();

  const partner = await newCabinet();
  partner.expectRefusal(404);
  await partner.open(withdrawn);
  await partner.heading("Not found");
  await partner.open(invitation);
  await partner.open(invitation);
  await partner.press("Get the key");
  const key = await partner.shownOnce();
  expect((await ask(door, key, "How long do parcels take?")).status.state).toBe("TASK_STATE_COMPLETED");

  await partner.follow("see how to call your agents");
  await partner.follow("Order desk");
  await expect(partner.panel("A2A")).toContainText(door);
  await partner.follow("Try it");
  await partner.fill({ Message: "Delivery times?" });
  await partner.field("Message").press("Enter");
  await expect(partner.page.getByRole("log")).toContainText("Parcels take two days.");
  await goTo(partner, "Tasks");
  await expect(partner.row("Order desk")).toHaveCount(2);
  await partner.follow("How long do parcels take?");
  await expect(partner.page.getByRole("log")).toContainText("Parcels take two days.");

  await goTo(partner, "Key");
  await partner.press("Rotate");
  await partner.press("Rotate key");
  const rotated = await partner.shownOnce();
  expect(rotated).not.toBe(key);
  for (const working of [key, rotated]) expect((await knock(door, working, "Parcels?")).status).toBe(200);
  await partner.open(invitation);
  await partner.heading("Not found");

  await owner.comeBack();
  await expect(owner.page.locator(".heading .badge")).toHaveText("Active");
  await expect(owner.page.locator(".shown-once")).toHaveCount(0);
  await owner.goTo("Audit");
  for (const action of ["Partner invitation used", "Partner rotated"]) {
    await expect(owner.row(action)).toContainText("Partner's page");
  }
  for (const secret of [key, rotated]) expect(await owner.page.content()).not.toContain(secret);
});

test("an answer grows on the partner's page, and a pause signs the partner out", async ({ api, newCabinet, model }) => {
  const connection = await api.create("/connections", {
    name: "Mock",
    kind: "openai",
    base_url: model.address,
    api_key: "k",
  });
  await api.call("POST", `/connections/${connection}/test`, { model: "mock-small" });
  const agent = await api.openAgent({ ...DESK, engine: { kind: "model", connection, model: "mock-small" } });
  const { id, key } = await api.partner("Alder Freight", [agent.id]);
  const partner = await newCabinet();
  partner.expectRefusal(401);
  await signIn(partner, `${key}x`);
  await expect(partner.field("Key")).toHaveAccessibleDescription(/This key is wrong/);
  await signIn(partner, key);
  await partner.follow("Order desk");
  await partner.follow("Try it");

  const [log, release] = [partner.page.getByRole("log"), model.hold()];
  await partner.fill({ Message: "How long do parcels take?" });
  await partner.press("Send");
  await expect(log.locator("strong")).toHaveText("two days");
  await expect(log).not.toContainText("to arrive");
  release();
  await expect(log).toContainText("Parcels take two days to arrive.");
  await expect(log).not.toContainText(/Answering|They ask about parcels/);

  await api.call("PATCH", `/partners/${id}`, { paused: true });
  await goTo(partner, "Usage");
  await partner.heading("Partner sign-in");
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`each screen of the partner's passes axe-core, keeps text as text and fits a phone, in the ${colorScheme} theme`, async ({
    server,
    api,
    owner,
    newCabinet,
  }, testInfo) => {
    test.slow();
    const agent = await api.openAgent(DESK, DELIVERY);
    const awkward = await api.openAgent({ name: MARKUP, description: MARKUP }, [MARKUP, MARKUP, MARKUP]);
    for (const { id } of [agent, awkward]) await api.call("POST", `/agents/${id}/channels/mcp`);
    const { id, key } = await api.partner("Alder Freight", [agent.id, awkward.id], { monthly_tasks: 10 });
    await ask(`${server.origin}/a2a/v1/agents/${agent.id}`, key, "How long do parcels take?");
    await ask(`${server.origin}/a2a/v1/agents/${awkward.id}`, key, MARKUP);
    const partner = await newCabinet();

    const check = (name: string, cabinet = partner) => checkScreen(cabinet, name, colorScheme, testInfo);

    await owner.open(owner.teamAddress(`partners/${id}/connect`));
    await owner.press("Invite");
    await check("invite", owner);
    await owner.press("Get invitation link");
    await check("connect", owner);
    await partner.open("/partner");
    await check("sign-in");
    await partner.open(await owner.shownOnce());
    await check("invitation");
    await partner.press("Get the key");
    await check("key");
    await partner.press("Rotate");
    await check("rotate");
    for (const [name, path] of Object.entries({
      agents: "",
      agent: `/agents/${agent.id}`,
      "awkward-agent": `/agents/${awkward.id}`,
      usage: "/usage",
      tasks: "/tasks",
    })) {
      await partner.open(`/partner${path}`);
      await check(name);
    }
    await partner.follow(MARKUP);
    await check("awkward-thread");
    await goTo(partner, "Tasks");
    await partner.follow("How long do parcels take?");
    await check("thread");

    await partner.press("Sign out");
    await partner.heading("Partner sign-in");
  });
}

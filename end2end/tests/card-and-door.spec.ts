// The card, its link and the door, with nothing but the binary. A release archive is checked with this file alone.

import { execFileSync } from "node:child_process";
import { knock } from "../support/api";
import type { Cabinet } from "../support/cabinet";
import { expect, test } from "../support/fixtures";
import { OWNER, PASSWORD, type Server } from "../support/server";

interface Card {
  name: string;
  description: string;
  version: string;
  skills: { name: string }[];
  supportedInterfaces: { url: string; protocolVersion: string }[];
  securitySchemes?: Record<string, { type: string; name: string }>;
}

/** Ends on the General tab of the sample agent. */
async function setUp(cabinet: Cabinet, server: Server): Promise<void> {
  await cabinet.open(server.setupAddress);
  await cabinet.fill({ Email: OWNER, Password: PASSWORD, "Team name": "Logistics" });
  await cabinet.press("Create account");
  await cabinet.heading("Parcel desk");
}

async function read(reader: Cabinet, link: string): Promise<Card> {
  const response = await reader.page.request.get(link);
  expect(response.status()).toBe(200);
  return (await response.json()) as Card;
}

async function turn(cabinet: Cabinet, name: string, on: boolean): Promise<void> {
  await cabinet.flip(name);
  await expect(cabinet.page.getByRole("switch", { name })).toBeChecked({ checked: on });
}

test("one link shows the door opening and closing, and its version moves there and back", async ({
  server,
  newCabinet,
}) => {
  const [owner, stranger] = [await newCabinet(), await newCabinet()];
  await setUp(owner, server);
  await owner.goTo("Agents");
  await owner.press("New agent");
  await owner.fill({ Name: "Order desk", Description: "Answers questions about orders." });
  await owner.press("Create agent");
  await owner.follow("Skills");
  await owner.follow("New skill");
  await owner.fill({ Name: "Opening hours", Description: "Says when we are open.", Body: "We open at nine." });
  await owner.press("Create skill");
  await owner.follow("General");

  await owner.press("Get a link");
  const link = await owner.shownOnce();
  expect(link).toMatch(new RegExp(`^${server.origin}/agent-cards/acd\\.\\w+\\.[\\w-]+$`));

  const closed = await read(stranger, link);
  expect(closed).toMatchObject({ name: "Order desk", description: "Answers questions about orders." });
  expect(closed.skills.map((skill) => skill.name)).toEqual(["Opening hours"]);
  expect(closed.supportedInterfaces).toEqual([]);
  await expect(owner.page.locator("#fingerprint")).toHaveText(closed.version);

  await turn(owner, "Publish on A2A", true);
  const open = await read(stranger, link);
  expect(open.supportedInterfaces.map((entry) => entry.protocolVersion)).toEqual(["1.0", "0.3"]);
  expect(open.securitySchemes?.embedKey).toMatchObject({ type: "apiKey", name: "X-Embed-Key" });
  expect(open.version).not.toBe(closed.version);
  await expect(owner.page.locator("#fingerprint")).toHaveText(open.version);
  await expect(owner.panel("Agent card").locator(".card-summary")).toContainText(
    open.supportedInterfaces[0]?.url ?? "no address",
  );

  await turn(owner, "Publish on A2A", false);
  expect(await read(stranger, link)).toMatchObject({ supportedInterfaces: [], version: closed.version });
});

test("a link is shown once, and once revoked the panel says nothing of it", async ({ server, newCabinet }) => {
  const owner = await newCabinet();
  await setUp(owner, server);
  const panel = owner.panel("Agent card");

  await owner.press("Get a link");
  const link = await owner.shownOnce();
  await owner.press("Copy link");
  await expect(panel.getByRole("button", { name: "Copied link" })).toBeVisible();
  expect(await owner.page.evaluate(() => navigator.clipboard.readText())).toBe(link);
  await expect(panel).toContainText("Not read yet.");
  await read(owner, link);

  await owner.open(owner.page.url());
  await expect(panel).toContainText("Last read just now.");
  expect(await owner.page.content()).not.toContain(link.split(".").at(-1));
  await expect(panel.getByRole("button", { name: "Get a link" })).toHaveCount(0);

  await owner.press("Revoke");
  await owner.press("Revoke link");
  await expect(panel.getByRole("button", { name: "Get a link" })).toBeVisible();
  await expect(panel).not.toContainText(/Issued|Last read/);
  expect((await fetch(link)).status).toBe(404);

  await owner.press("Get a link");
  expect(await owner.shownOnce()).not.toBe(link);
});

test("the preview follows an edit without a reload, and a link on show stays", async ({ server, newCabinet }) => {
  const owner = await newCabinet();
  await setUp(owner, server);
  await owner.press("Get a link");
  const link = await owner.shownOnce();

  await owner.fill({ Name: "Returns desk" });
  await turn(owner, "Publish on A2A", true);
  await expect(owner.field("Name")).toHaveValue("Returns desk");
  await owner.press("Save changes");

  await expect(owner.page.locator(".card-summary h3")).toHaveText("Returns desk");
  await owner.page.getByRole("tab", { name: "JSON" }).click();
  const preview: unknown = JSON.parse(await owner.page.getByRole("tabpanel").locator("pre").innerText());
  expect(preview).toEqual(await read(owner, link));
  expect(await owner.shownOnce()).toBe(link);
});

test("a key is shown once with code that works, and remarks reach it only while visibility is open", async ({
  server,
  newCabinet,
}) => {
  const owner = await newCabinet();
  await setUp(owner, server);
  const general = owner.page.url();
  const door = owner.door();
  await turn(owner, "Publish on A2A", true);
  await owner.follow("Partners");
  await owner.follow("New partner");
  await owner.fill({ Name: "Northwind" });
  await owner.press("Issue key");
  const [key, connect] = [await owner.shownOnce(), owner.page.url()];

  const curl = await owner.page.locator(".shown-once [role=tabpanel] code").first().innerText();
  expect(execFileSync("bash", ["-c", curl], { encoding: "utf8", stdio: "pipe" })).toContain("TASK_STATE_COMPLETED");

  const stream = async () => (await knock(door, key, "How long does delivery take?", "SendStreamingMessage")).text();
  await owner.open(general);
  expect(await stream()).not.toContain("search_skills");
  await turn(owner, "Visibility", true);
  expect(await stream()).toContain("search_skills");
  await turn(owner, "Visibility", false);
  expect(await stream()).not.toContain("search_skills");

  await owner.open(connect);
  expect(await owner.page.content()).not.toContain(key);
  await owner.follow("Settings");
  await owner.press("Revoke");
  await owner.press("Revoke key");
  expect((await knock(door, key, "Anyone there?")).status).toBe(401);
});

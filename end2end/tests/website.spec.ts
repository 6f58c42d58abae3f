import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import type { Api } from "../support/api";
import { expect, test } from "../support/fixtures";
import type { MockModel } from "../support/model";
import type { Site } from "../support/site";

const DESK = { name: "Order desk", description: "Answers questions about orders, delivery times and returns." };
const GREEN = "rgb(11, 110, 79)";

async function modelAgent(api: Api, model: MockModel): Promise<string> {
  const connection = await api.create("/connections", { name: "Mock", kind: "openai", base_url: model.address });
  return api.create("/agents", { ...DESK, engine: { kind: "model", connection, model: "mock-small" } });
}

async function publish(api: Api, agent: string, site: Site, settings = {}): Promise<string> {
  const body = { origins: [site.origin], ...settings };
  const binding = await api.call<{ snippet: string; url: string }>("POST", `/agents/${agent}/channels/website`, body);
  site.html = binding.snippet;
  return binding.url;
}

function chatOn(page: Page) {
  const frame = page.frameLocator("iframe");
  const [button, field] = [page.getByRole("button", { name: "Open chat" }), frame.getByLabel("Message")];
  return {
    frame,
    button,
    field,
    log: frame.getByRole("log"),
    async open(site: Site) {
      await page.goto(site.origin);
      await button.click();
    },
    async say(text: string) {
      await expect(frame.getByRole("button", { name: "Send" })).toBeEnabled();
      await field.fill(text);
      await field.press("Enter");
    },
  };
}

async function violations(page: Page): Promise<string[]> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
}

test("an owner publishes on a website, and a visitor's question is answered with its source and reaches the cabinet", async ({
  api,
  owner,
  site,
  newCabinet,
}) => {
  const agent = await api.create("/agents", DESK);
  const skill = { name: "Delivery", description: "Delivery times.", body: "Parcels take two days." };
  const skillId = await api.create("/skills", { ...skill, published_url: "https://help.example.com/delivery" });
  await api.call("PUT", `/agents/${agent}/skills/${skillId}`);
  await owner.open(owner.teamAddress(`agents/${agent}/channels`));
  await owner.flip("Publish on MCP");
  await expect(owner.panel("MCP")).toContainText(`/mcp/agents/${agent}`);
  await owner.press("Visibility", owner.panel("MCP"), "switch");
  await expect(owner.panel("MCP").getByRole("switch", { name: "Visibility" })).toBeChecked();
  await expect(owner.panel("A2A")).toContainText("Not published");

  await owner.press("Set up");
  await expect(owner.page.getByRole("dialog")).toContainText("Anyone on the internet will be able to ask this agent.");
  owner.expectRefusal(422);
  await owner.fill({ Sites: `${site.origin}/cart` });
  await owner.press("Publish");
  await expect(owner.page.getByRole("dialog")).toContainText("names more than a site");
  expect(await violations(owner.page)).toEqual([]);
  await owner.fill({ Sites: site.origin });
  await owner.press("Publish");
  await expect(owner.panel("Website")).toContainText("Anyone on the internet can ask this agent.");
  site.html = await owner.panel("Website").locator("code").innerText();

  const { page } = await newCabinet();
  const chat = chatOn(page);
  await chat.open(site);
  await chat.say("How many days do parcels take?");
  await expect(chat.log).toContainText("Parcels take two days.");
  await expect(chat.log.getByRole("link")).toHaveAttribute("href", "https://help.example.com/delivery");

  await owner.follow("read what visitors asked");
  await owner.follow("Website visitors");
  await expect(owner.row("How many days do parcels take?")).toBeVisible();
  await owner.open(owner.teamAddress(`agents/${agent}/channels`));
  await expect(owner.panel("Website")).toContainText("1 of 500");
  await owner.press("Change");
  await owner.fill({ "Tasks a day": "1" });
  await owner.press("Save changes");
  await expect(owner.panel("Website")).toContainText("Today's cap is reached.");
  await owner.press("Unpublish");
  await owner.press("Unpublish the chat");
  await expect(owner.panel("Website")).toContainText("Not published");
});

test("the chat loads only when opened, works from the keyboard, streams, and keeps its thread over a reload", async ({
  server,
  api,
  model,
  site,
  newCabinet,
}) => {
  await publish(api, await modelAgent(api, model), site);
  // All that a strict site has to allow.
  const policy = `default-src 'none'; img-src data:; script-src ${server.origin}; frame-src ${server.origin}`;
  site.headers = { "content-security-policy": policy };
  const { page } = await newCabinet();
  const chat = chatOn(page);
  const loaded: Promise<Buffer>[] = [];
  page.on("response", (response) => response.url().startsWith(server.origin) && loaded.push(response.body()));
  await page.goto(site.origin);
  await expect(chat.button).toHaveCSS("background-color", GREEN);
  expect(loaded).toHaveLength(1);
  expect(Buffer.concat(await Promise.all(loaded)).length + site.html.length).toBeLessThan(5_000);
  page.removeAllListeners("response");

  const release = model.hold();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(chat.field).toBeFocused();
  await expect(chat.frame.getByRole("banner")).toHaveCSS("background-color", GREEN);
  await page.keyboard.type("How long do parcels take?");
  await page.keyboard.press("Enter");
  await expect(chat.log.locator("strong")).toHaveText("two days");
  await expect(chat.log).not.toContainText("to arrive");
  await page.keyboard.press("Escape");
  await expect(chat.button).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(chat.field).toBeFocused();

  await chat.open(site);
  await expect(chat.log).toContainText("How long do parcels take?");
  release();
  await expect(chat.log).toContainText("Parcels take two days to arrive.");
  await expect(chat.log).not.toContainText("They ask about parcels.");
  model.hold();
  await chat.say("And letters?");
  await chat.frame.getByRole("button", { name: "Stop" }).click();
  await expect(chat.log).toContainText("Stopped.");
  expect(await page.context().cookies()).toEqual([]);

  const other = chatOn((await newCabinet()).page);
  await other.open(site);
  await expect(other.field).toBeFocused();
  await expect(other.log).toBeEmpty();
  await chat.frame.getByRole("button", { name: "New chat" }).click();
  await chat.open(site);
  await expect(chat.frame.getByRole("button", { name: "Send" })).toBeEnabled();
  await expect(chat.log).toBeEmpty();
});

test("the thread is kept in a browser that denies frames their storage", async ({ api, site, newCabinet }) => {
  await publish(api, await api.create("/agents", DESK), site);
  const { page } = await newCabinet();
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("Access is denied for this document.", "SecurityError");
    };
    if (parent !== window) Object.defineProperty(window, "sessionStorage", { get });
  });
  const chat = chatOn(page);
  await chat.open(site);
  await chat.say("Any vouchers?");
  await expect(chat.log).toContainText("I found nothing");

  await chat.open(site);

  await expect(chat.log).toContainText("Any vouchers?");
});

test("a site that is not named gets no button, and cannot show the frame", async ({ api, site, page }) => {
  const agent = await api.create("/agents", DESK);
  const url = await publish(api, agent, site, { origins: ["https://www.example.com"] });
  site.html += `<iframe title="Chat" src="${url}"></iframe>`;
  const complaints: string[] = [];
  page.on("console", (message) => complaints.push(message.text()));
  const chat = chatOn(page);

  await page.goto(site.origin);

  await expect.poll(() => complaints.join()).toMatch(/frame-ancestors/);
  await expect.poll(() => complaints.join()).toMatch(/embed\.js.*CORS/);
  await expect(chat.button).toHaveCount(0);
  await expect(chat.field).toHaveCount(0);

  await api.call("POST", `/agents/${agent}/channels/website`, { origins: [site.origin] });
  await page.reload();
  await expect(chat.button).toBeVisible();
  await expect(chat.field).toBeVisible();
});

test("a refused message stays in its field, and unpublishing ends an answer", async ({ api, model, site, page }) => {
  const agent = await modelAgent(api, model);
  await publish(api, agent, site, { daily_messages_per_address: 1 });
  const chat = chatOn(page);
  await chat.open(site);
  await chat.say("Parcels?");
  await expect(chat.log).toContainText("to arrive.");

  await chat.say("Letters?");
  await expect(chat.frame.getByRole("alert")).toContainText("Your address may send 1 messages a day.");
  await expect(chat.field).toHaveValue("Letters?");

  await publish(api, agent, site, { daily_messages_per_address: 9 });
  model.hold();
  await chat.say("Letters?");
  await expect(chat.log.locator("strong")).toHaveCount(2);
  await api.call("DELETE", `/agents/${agent}/channels/website`);
  await expect(chat.frame.locator("main")).toContainText(/This chat is not available\.|Stopped\./);
  await expect(chat.frame.getByRole("button", { name: "Send" })).toBeEnabled();
});

for (const [colorScheme, color] of [
  ["light", "#ffd400"],
  ["dark", "#1d4ed8"],
] as const) {
  test(`markup stays text, the chat fits a phone, and axe-core finds nothing serious in the ${colorScheme} theme`, async ({
    api,
    model,
    site,
    newCabinet,
  }, testInfo) => {
    const planted = `</title></script><img data-planted src=x> ${"W".repeat(60)}`;
    const agent = await modelAgent(api, model);
    await api.call("PATCH", `/agents/${agent}`, { name: planted, description: planted });
    await publish(api, agent, site, { color });
    await api.call("PUT", `/agents/${agent}/channels/website/access`, { visibility: true });
    const table = "| Zone | Days |\n|---|---|\n| North | 2 |";
    model.pieces = [`<think>${planted}</think>`, `# Times\n\n${table}\n\n[Run](javascript:x) ${planted}`, " Done."];
    const { page } = await newCabinet();
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 375, height: 700 });
    const chat = chatOn(page);
    await page.goto(site.origin);
    await expect(chat.button).toBeVisible();
    expect(await violations(page)).toEqual([]);

    await chat.button.click();
    await chat.say(planted);
    await expect(chat.log).toContainText("Done.");
    await chat.log.getByText("Reasoning and steps").click();

    await expect(chat.frame.getByText(planted)).toHaveCount(5);
    await expect(chat.frame.locator("[data-planted], a")).toHaveCount(0);
    await expect(chat.log.getByRole("cell", { name: "North" })).toBeVisible();
    expect(await page.locator("iframe").boundingBox()).toEqual({ x: 0, y: 0, width: 375, height: 700 });
    for (const box of [chat.frame.locator("html"), chat.frame.getByRole("region")]) {
      expect(await box.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
    }
    expect(await violations(page)).toEqual([]);
    await page.screenshot({ path: testInfo.outputPath("chat-375.png"), caret: "initial" });
    await page.getByRole("button", { name: "Close chat" }).click();
    await expect(chat.button).toBeVisible();
  });
}

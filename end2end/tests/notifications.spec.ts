import { ask } from "../support/api";
import { seriousViolations } from "../support/axe";
import { expect, test } from "../support/fixtures";

test("an admin adds a webhook, sees its secret once, and watches a test and an alert arrive", async ({
  api,
  owner,
  site,
}) => {
  await owner.goTo("Alerts");
  expect(await seriousViolations(owner)).toEqual([]);
  owner.expectRefusal(422);
  await owner.press("Add a webhook");
  await owner.fill({ Address: "not an address" });
  await owner.press("Save webhook");
  await expect(owner.page.getByRole("dialog")).toContainText("Give an http or https address");
  await owner.fill({ Address: `${site.origin}/hidden-path` });
  await owner.press("Save webhook");
  const secret = await owner.shownOnce();
  expect(secret).toMatch(/^whsec_/);

  await owner.press("Send a test");
  await expect(owner.panel("Sent")).toContainText("Delivered", { timeout: 30_000 });
  await expect(owner.panel("Sent")).toContainText("HTTP 200");
  await owner.press("Rotate");
  await owner.press("Rotate secret");
  expect(await owner.shownOnce()).not.toBe(secret);

  await api.partner("<b>Alder</b>", [], { expires_at: new Date(Date.now() + 86_400_000).toISOString() });
  await expect(async () => {
    await owner.open(owner.page.url());
    expect(await owner.panel("Sent").innerText()).toContain("The key of the partner “<b>Alder</b>” expires");
  }).toPass();
  expect(await owner.page.content()).not.toMatch(/whsec_|hidden-path/);

  await owner.press("Remove");
  await owner.press("Remove webhook");
  await expect(owner.page.getByRole("main")).toContainText("No webhook yet");
});

test("a task's page shows each attempt at its push notification", async ({ server, api, owner }) => {
  const agent = await api.openAgent({ name: "Depot", description: "Deliveries." }, ["Hours", "Hours.", "From six."]);
  await api.call("PUT", `/agents/${agent.id}/channels/a2a/options`, { push: true });
  const partner = await api.partner("Alder", [agent.id], { push_origins: [server.origin] });
  const push = { taskPushNotificationConfig: { url: `${server.origin}/nowhere` } };
  const task = await ask(`${server.origin}/a2a/v1/agents/${agent.id}`, partner.key, "Hours?", push);

  await owner.open(owner.teamAddress(`conversations/tasks/${task.id}`));
  const panel = owner.panel("Push notifications");
  await expect(panel).toContainText("Task completed");
  await expect(panel).toContainText(/HTTP 404[^]*HTTP 404/, { timeout: 30_000 });

  await api.call("DELETE", `/partners/${partner.id}`);
  await expect(panel).toContainText("The key was revoked.", { timeout: 30_000 });
  await expect(panel).toContainText("Dropped");
});

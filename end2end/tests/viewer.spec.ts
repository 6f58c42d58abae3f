import { expect, test } from "../support/fixtures";
import { furnish } from "../support/furnish";
import { checkScreen } from "../support/screen";
import { PASSWORD } from "../support/server";

test("a viewer sees settings and usage, with nothing to press and no way to a conversation", async ({
  server,
  api,
  model,
  newCabinet,
}, testInfo) => {
  test.slow();
  const pages = await furnish(api, server.origin, model);
  const viewer = await newCabinet();
  await viewer.open((await api.call<{ url: string }>("POST", "/invitations", { role: "viewer" })).url);
  await expect(viewer.page.getByRole("main")).toContainText("invited you as a viewer");
  await viewer.fill({ Email: "viewer@example.com", Password: PASSWORD });
  await viewer.press("Join team");
  await viewer.heading("Overview");
  await expect(viewer.sidebar.getByRole("link", { name: "Conversations" })).toHaveCount(0);

  const ofAgent = ["agent", "agent-engine", "agent-skills", "agent-answers", "agent-channels", "channels-published"];
  const others = [
    "overview",
    "skill",
    "partner",
    "partner-settings",
    "counterparty-settings",
    "model",
    "alerts",
    "team",
  ];
  for (const name of [...ofAgent, ...others]) {
    await viewer.open(pages[name] ?? "");
    await expect.soft(viewer.page.locator("main form[method=post], main dialog"), name).toHaveCount(0);
    await checkScreen(viewer, name, ofAgent.includes(name) ? "light" : "dark", testInfo);
  }
  await viewer.open(pages.agent ?? "");
  await expect(viewer.field("Name")).toBeDisabled();
  await expect(viewer.page.getByRole("main")).toContainText("You are a viewer in this team");
  await viewer.open(pages.model ?? "");
  await expect(viewer.panel("Test")).toHaveCount(0);

  viewer.expectRefusal(403);
  await viewer.open(pages.task ?? "");
  await viewer.heading("Not allowed");
});

import { expect, test } from "../support/fixtures";
import { OWNER, PASSWORD } from "../support/server";

test("a refusal appears beside its field, and what was typed stays", async ({ owner }) => {
  owner.expectRefusal(422);
  await owner.open(owner.teamAddress("partners/new"));
  await owner.fill({ Name: "Northwind", "Tasks at once": "many" });
  await owner.press("Issue key");

  await expect(owner.field("Tasks at once")).toHaveAccessibleDescription("Enter a whole number.");
  await expect(owner.field("Tasks at once")).toBeFocused();
  await expect(owner.field("Name")).toHaveValue("Northwind");
});

test("a shown-once button is disabled until the page has hydrated", async ({ server, api, owner }) => {
  const agent = await api.create("/agents", { name: "Order desk", description: "Answers questions about orders." });
  const held = new Promise<() => Promise<void>>((resolve) => {
    void owner.page.route("**/*.wasm", (route) => {
      resolve(() => route.continue());
    });
  });
  await owner.page.goto(server.origin + owner.teamAddress(`agents/${agent}`), { waitUntil: "commit" });
  const button = owner.page.getByRole("button", { name: "Get a link" });

  const release = await held;
  await expect(button).toBeDisabled();
  await release();
  await expect(button).toBeEnabled();
});

test("a switch works from the keyboard, and keeps the focus", async ({ api, owner }) => {
  await owner.open(
    owner.teamAddress(`agents/${await api.create("/agents", { name: "Order desk", description: "Answers." })}`),
  );
  const publish = owner.page.getByRole("switch", { name: "Publish on A2A" });
  await publish.press("Space");

  await expect(owner.page.locator(".heading .badge")).toHaveText("Door open");
  await expect(publish).toBeFocused();
});

test("a long list has pages and a search, and the back button leaves a page that a form led to", async ({
  api,
  owner,
}) => {
  for (let number = 1; number <= 52; number++)
    await api.create("/agents", { name: `Desk ${number}`, description: "Answers." });
  const rows = owner.page.locator("tbody tr");
  await owner.goTo("Agents");
  await expect(rows).toHaveCount(50);
  await owner.follow("Next page");
  await expect(rows).toHaveCount(2);

  await owner.fill({ "Search agents": "desk 52" });
  await expect(rows).toHaveText([/Desk 52/]);
  await expect(owner.field("Search agents")).toBeFocused();

  await owner.press("New agent");
  await owner.fill({ Name: "Gate", Description: "Answers." });
  await owner.press("Create agent");
  await owner.heading("Gate");
  await owner.page.goBack();
  await owner.heading("Agents");
});

test("a new password ends the other sign-ins, and signing in leads back to the page that was asked for", async ({
  owner,
  newCabinet,
}) => {
  const laptop = await newCabinet();
  await laptop.signIn(OWNER);
  await owner.open(owner.teamAddress("account"));
  await owner.fill({ "Current password": PASSWORD, "New password": "another long phrase" });
  await owner.press("Change password");

  laptop.expectRefusal(401);
  await laptop.goTo("Audit");
  await laptop.fill({ Email: OWNER, Password: PASSWORD });
  await laptop.press("Sign in");
  await expect(laptop.page.getByRole("alert")).toHaveText("The email or the password is wrong.");
  await laptop.fill({ Password: "another long phrase" });
  await laptop.press("Sign in");
  await laptop.heading("Audit");

  await owner.press("New team");
  await owner.fill({ Name: "Purchasing" });
  await owner.press("Create team");
  await expect(owner.sidebar).toContainText("Purchasing");
  await owner.press("Sign out");
  await owner.heading("Sign in");
});

import type { Api } from "../support/api";
import { test as base, expect } from "../support/fixtures";
import { OpenIdProvider } from "../support/provider";
import { checkBothThemes } from "../support/screen";
import { OWNER, PASSWORD, Server } from "../support/server";

const test = base.extend<{ provider: OpenIdProvider }>({
  provider: async ({}, use) => {
    const provider = new OpenIdProvider();
    await provider.start();
    provider.people.set("olive", { email: OWNER, email_verified: true });
    provider.people.set("nina", { email: "nina@example.com", email_verified: true });
    await use(provider);
    provider.stop();
  },
  server: async ({ provider }, use) => {
    const server = await Server.start(provider.flags);
    provider.register(server.origin);
    await use(server);
    await server.stop();
  },
});

async function invite(api: Api): Promise<string> {
  return (await api.call<{ url: string }>("POST", "/invitations", {})).url;
}

async function emails(api: Api): Promise<string[]> {
  return (await api.call<{ items: { email: string }[] }>("GET", "/members")).items.map(({ email }) => email);
}

test("an invited person joins at a certified provider, and is known by their subject from then on", async ({
  api,
  provider,
  newCabinet,
}, testInfo) => {
  const nina = await newCabinet();
  await nina.open(await invite(api));
  await checkBothThemes(nina, "join", testInfo);
  await provider.signOn(nina, "nina");
  await nina.heading("Overview");
  const account = nina.teamAddress("account");
  await nina.press("Sign out");

  provider.people.set("nina", { email: "married@example.com", email_verified: true });
  await nina.open(account);
  await nina.heading("Sign in");
  await checkBothThemes(nina, "sign-in", testInfo);
  await provider.signOn(nina, "nina");

  await nina.heading("Your account");
  await expect(nina.panel("Single sign-on")).toContainText("Connected");
  await expect(nina.panel("Password")).toHaveCount(0);
  expect(await emails(api)).toEqual(["nina@example.com", OWNER]);
});

test("the wrong issuer, audience or nonce and an unverified email are refused, and use up no invitation", async ({
  api,
  provider,
  newCabinet,
}) => {
  const [nina, invitation] = [await newCabinet(), await invite(api)];
  nina.expectRefusal(403);
  provider.people.set("mallory", { email: "nina@example.com", email_verified: false });
  for (const [subject, forged, cause] of [
    ["nina", { iss: "https://other.example" }, "Invalid issuer"],
    ["nina", { aud: "another-client" }, "Invalid audience"],
    ["nina", { nonce: "an earlier one" }, "Invalid nonce"],
    ["mallory", undefined, "does not say that nina@example.com is verified"],
  ] as const) {
    provider.forged = forged;
    await nina.open(invitation);
    await provider.signOn(nina, subject);
    await expect(nina.page.getByRole("main")).toContainText(cause);
    await nina.follow("Go to the start");
    await nina.heading("Sign in");
  }
  expect(await emails(api)).toEqual([OWNER]);

  // Signing again is not what was refused.
  provider.forged = {};
  await nina.open(invitation);
  await provider.signOn(nina, "nina");
  await nina.heading("Overview");
});

test("an admin connects their account and requires single sign-on, which a password then leads to", async ({
  owner,
  provider,
  newCabinet,
}, testInfo) => {
  const elsewhere = await newCabinet();
  elsewhere.expectRefusal(403);
  await elsewhere.open("/cabinet/sign-in");
  await provider.signOn(elsewhere, "olive");
  await expect(elsewhere.page.getByRole("main")).toContainText("has a password");
  await checkBothThemes(elsewhere, "refused", testInfo);

  await owner.open(owner.teamAddress("account"));
  await provider.signOn(owner, "olive");
  await expect(owner.panel("Single sign-on")).toContainText("Connected");
  await checkBothThemes(owner, "account", testInfo);
  await owner.goTo("Team");
  await owner.press("Require");
  await checkBothThemes(owner, "require", testInfo);
  await owner.press("Require single sign-on");
  await expect(owner.panel("Settings")).toContainText("A password does not open this team.");

  await elsewhere.open(owner.teamAddress("agents"));
  await elsewhere.fill({ Email: OWNER, Password: PASSWORD });
  await elsewhere.press("Sign in");
  await elsewhere.heading("This team requires single sign-on");
  await checkBothThemes(elsewhere, "required", testInfo);
  await provider.signOn(elsewhere, "olive");
  await elsewhere.heading("Agents");
});

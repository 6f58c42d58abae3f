import { createHash } from "node:crypto";
import { knock } from "../support/api";
import { expect, test } from "../support/fixtures";
import { checkScreen } from "../support/screen";

const DESK = { name: "Order desk", description: "Answers questions about orders and delivery times." };
const MARKUP = "</title><img data-planted src=x> Assistant";
const VERIFIER = "v".repeat(64);

for (const colorScheme of ["light", "dark"] as const) {
  test(`a partner registers an app, denies it, allows it and disconnects it, in the ${colorScheme} theme`, async ({
    server,
    api,
    owner,
    newCabinet,
    site,
  }, testInfo) => {
    test.slow();
    const agent = await api.openAgent(DESK);
    const door = `${server.origin}/a2a/v1/agents/${agent.id}`;
    const { key } = await api.partner("Alder Freight", [agent.id]);
    const partner = await newCabinet();
    const check = (name: string, cabinet = partner) => checkScreen(cabinet, name, colorScheme, testInfo);
    await owner.open(owner.teamAddress(`agents/${agent.id}/channels`));
    await owner.flip("OAuth");
    await check("channels", owner);

    await partner.open("/partner");
    await partner.fill({ Key: key });
    await partner.press("Sign in");
    await partner.follow("Apps", partner.page.getByRole("navigation", { name: "Partner" }));
    await partner.press("Register");
    const redirect = `${site.origin}/back`;
    await partner.fill({ Name: MARKUP, "Redirect addresses": redirect });
    await check("register");
    await partner.press("Register app");
    const client_secret = await partner.shownOnce();
    const client_id = await partner.page.locator(".shown-once code").last().innerText();
    await check("registered");
    await partner.press("Sign out");

    const request = (changes: object = {}) => {
      const code_challenge = createHash("sha256").update(VERIFIER).digest("base64url");
      const query = { response_type: "code", client_id, code_challenge, code_challenge_method: "S256", state: "s" };
      return `/oauth/authorize?${new URLSearchParams({ ...query, resource: door, ...changes }).toString()}`;
    };
    const cameBack = async (button: "button" | "link", name: string) => {
      await partner.page.getByRole(button, { name, exact: true }).click();
      await partner.page.waitForURL(`${redirect}?*`);
      return new URL(partner.page.url()).searchParams;
    };
    await partner.open(request());
    await check("sign-in");
    await partner.fill({ Key: key });
    await partner.press("Sign in");
    await expect(partner.page.getByRole("main")).toContainText("Order desk on A2A");
    await check("consent");
    expect((await cameBack("link", "Deny")).get("error")).toBe("access_denied");
    await partner.open(request({ code_challenge_method: "plain" }));
    await partner.heading("This app cannot be connected");
    await check("refusal");
    await partner.open(request());
    const code = (await cameBack("button", "Allow")).get("code") ?? "";

    const form = { grant_type: "authorization_code", client_id, client_secret, code, code_verifier: VERIFIER };
    const issued = await fetch(`${server.origin}/oauth/token`, { method: "POST", body: new URLSearchParams(form) });
    const { access_token } = (await issued.json()) as { access_token: string };
    expect((await knock(door, access_token, "Parcels?")).status).toBe(200);
    await partner.open("/partner/apps");
    await expect(partner.row(MARKUP)).toContainText("Order desk on A2A");
    await check("apps");
    await partner.press("Disconnect");
    await partner.press("Disconnect app");
    await expect(partner.page.getByText("No app is connected")).toBeVisible();
    expect((await knock(door, access_token, "Parcels?")).status).toBe(401);
  });
}

test("an owner ties a partner to a network, and frees it again", async ({ server, api, owner }, testInfo) => {
  const agent = await api.openAgent(DESK);
  const { id, key } = await api.partner("Alder Freight", [agent.id]);
  const save = async (networks: string) => {
    await owner.fill({ "Allowed networks": networks });
    await owner.press("Save changes");
    return (await knock(`${server.origin}/a2a/v1/agents/${agent.id}`, key, "Parcels?")).status;
  };
  await owner.open(owner.teamAddress(`partners/${id}/settings`));
  owner.expectRefusal(422);
  expect(await save("the-office")).toBe(200);
  await expect(owner.field("Allowed networks")).toHaveAccessibleDescription(/is not an IP address/);
  expect(await save("203.0.113.0/24\n2001:db8::1")).toBe(401);
  await checkScreen(owner, "settings", "light", testInfo);
  expect(await save("")).toBe(200);
});

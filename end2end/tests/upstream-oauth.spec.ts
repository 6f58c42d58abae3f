import { once } from "node:events";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { ask } from "../support/api";
import { test as base, expect } from "../support/fixtures";
import { MACHINE, OpenIdProvider } from "../support/provider";
import { checkBothThemes } from "../support/screen";

const ANSWER = "The total is 42.";

interface Upstream {
  origin: string;
  provider: OpenIdProvider;
  /** That of each call which it has answered. */
  tokens: string[];
}

/** An agent that asks the provider about each call's token. */
async function answer({ origin, provider, tokens }: Upstream, request: IncomingMessage, response: ServerResponse) {
  const send = (body: object) => response.setHeader("content-type", "application/json").end(JSON.stringify(body));
  if (request.method === "GET") {
    const clientCredentials = { tokenUrl: `${provider.issuer}/token`, scopes: { [MACHINE.scope]: "Read invoices." } };
    return send({
      name: "Invoice reader",
      description: "Reads invoices.",
      version: "1.0.0",
      protocolVersion: "0.3.0",
      url: `${origin}/rpc`,
      capabilities: {},
      securitySchemes: { acme: { type: "oauth2", flows: { clientCredentials } } },
      security: [{ acme: [MACHINE.scope] }],
      defaultInputModes: ["text/plain"],
      defaultOutputModes: ["text/plain"],
      skills: [{ id: "read", name: "Read an invoice", description: "Finds an invoice's total.", tags: ["invoices"] }],
    });
  }
  const { id } = (await json(request)) as { id: unknown };
  const token = request.headers.authorization?.replace(/^Bearer /, "") ?? "none";
  const { active, scope } = await provider.introspect(token);
  if (!active || scope !== MACHINE.scope) return response.writeHead(401).end();
  tokens.push(token);
  const result = { kind: "message", messageId: "m", role: "agent", parts: [{ kind: "text", text: ANSWER }] };
  return send({ jsonrpc: "2.0", id, result });
}

const test = base.extend<{ upstream: Upstream }>({
  upstream: async ({ server }, use) => {
    const [provider, agent] = [new OpenIdProvider(), createServer()];
    await provider.start();
    provider.register(server.origin);
    await once(agent.listen(0, "127.0.0.1"), "listening");
    const upstream = { origin: `http://127.0.0.1:${(agent.address() as AddressInfo).port}`, provider, tokens: [] };
    agent.on("request", (request, response) => void answer(upstream, request, response));
    await use(upstream);
    agent.close().closeAllConnections();
    provider.stop();
  },
});

test("an upstream agent is called with a certified provider's token, which is kept until it is revoked", async ({
  server,
  api,
  owner,
  upstream: { origin, provider, tokens },
}, testInfo) => {
  const { id } = await api.openAgent({ name: "Invoices", description: "Reads our partners' invoices." });
  const { key } = await api.partner("Alder Freight", [id]);
  const answerOf = async () =>
    (await ask(`${server.origin}/a2a/v1/agents/${id}`, key, "Total?")).artifacts?.[0]?.parts[0]?.text;
  await owner.open(owner.teamAddress(`agents/${id}/engine`));
  await owner.page.getByRole("radio", { name: "An upstream agent" }).check();
  await owner.page.getByText("OAuth client credentials, in place of a key").click();
  await owner.fill({
    Address: origin,
    "Token URL": `${provider.issuer}/token`,
    "Client ID": MACHINE.client_id,
    "Client secret": "a guess",
    Scope: MACHINE.scope,
  });
  owner.expectRefusal(422);
  await owner.press("Save engine");
  await expect(owner.field("Client secret")).toHaveAccessibleDescription(/invalid_client/);
  await checkBothThemes(owner, "refused", testInfo);
  await owner.fill({ "Client secret": MACHINE.client_secret });
  await owner.press("Save engine");
  await expect(owner.field("Counterparty")).toContainText("Invoice reader");
  await expect(owner.page.locator("[name='oauth[client_secret]']")).toHaveValue("");

  expect([await answerOf(), await answerOf()]).toEqual([ANSWER, ANSWER]);
  expect(new Set(tokens).size).toBe(1);
  await provider.revoke(tokens[0] ?? "");
  expect(await answerOf()).toBe(ANSWER);
  expect(new Set(tokens).size).toBe(2);

  await owner.goTo("Directory");
  await owner.follow("Invoice reader");
  await owner.follow("Settings");
  await expect(owner.field("Client ID")).toHaveValue(MACHINE.client_id);
  await expect(owner.field("Client secret")).toHaveValue("");
  await checkBothThemes(owner, "settings", testInfo);
  await owner.page.getByRole("checkbox", { name: "Our team runs this agent" }).check();
  await owner.press("Save changes");
  await expect(owner.page.getByText("Counterparty saved")).toBeVisible();
  expect(await answerOf()).toBe(ANSWER);

  await owner.goTo("Directory");
  await owner.press("New counterparty");
  await owner.page.getByText("OAuth client credentials, in place of a key").click();
  await checkBothThemes(owner, "new", testInfo);
});

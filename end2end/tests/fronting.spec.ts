import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test as base, expect } from "../support/fixtures";

const test = base.extend<{ upstream: string }>({
  /** The origin of an agent whose card needs a key to be called, and lists an internal tool. */
  upstream: async ({}, use) => {
    const server = createServer((request, response) => {
      const card = {
        name: "Invoice reader",
        description: "Reads invoices.",
        version: "1.0.0",
        protocolVersion: "0.3.0",
        url: `http://${request.headers.host ?? ""}/rpc`,
        capabilities: {
          extensions: [
            {
              uri: "https://standards.example/audited/v1",
              description: "Keeps a trail.",
              required: true,
            },
          ],
        },
        securitySchemes: { gate: { type: "http", scheme: "bearer" } },
        security: [{ gate: [] }],
        defaultInputModes: ["text/plain", "application/pdf"],
        defaultOutputModes: ["application/json"],
        skills: [
          {
            id: "read",
            name: "Read an invoice",
            description: "Finds the lines and totals of an invoice.",
            tags: ["invoices", "totals"],
            examples: ["What is the total?"],
          },
          {
            id: "sql",
            name: "run_sql",
            description: "Runs a query.",
            tags: ["tools"],
            outputModes: ["text/csv"],
          },
        ],
      };
      response.setHeader("content-type", "application/json").end(JSON.stringify(card));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    server.close().closeAllConnections();
  },
});

test("a pasted address becomes the engine, and the preview follows its card less a hidden skill", async ({
  api,
  owner,
  upstream,
}) => {
  const { id } = await api.openAgent({
    name: "Invoices",
    description: "Reads our partners' invoices.",
  });
  await owner.open(owner.teamAddress(`agents/${id}/engine`));
  await owner.page.getByRole("radio", { name: "An upstream agent" }).check();
  await owner.fill({ Address: upstream });
  owner.expectRefusal(422);
  await owner.press("Save engine");
  await expect(owner.page.locator("[data-field=url] .field-error")).toContainText("It needs a credential");

  await owner.fill({ Key: "the-key" });
  await owner.press("Save engine");
  await expect(owner.field("Counterparty")).toContainText("Invoice reader");
  await expect(owner.field("Address")).toHaveValue("");
  await expect(owner.field("Key")).toHaveValue("");

  const preview = owner.page.locator(".card-summary");
  await owner.follow("General");
  await expect(preview.getByRole("listitem")).toContainText(["What is the total?", "run_sql"]);
  await expect(preview).toContainText("application/pdf");
  await expect(preview).toContainText("https://standards.example/audited/v1");

  await owner.follow("Engine");
  await owner.field("run_sql").check();
  await owner.fill({ "Longest turn, in seconds": "0" });
  await owner.press("Save options");
  await expect(owner.panel("Upstream options")).toContainText("from 1 to 604,800 seconds");
  await owner.fill({ "Longest turn, in seconds": "7,200" });
  await owner.press("Save options");
  await owner.press("Save engine");
  const { engine } = await api.call<{ engine: object }>("GET", `/agents/${id}`);
  expect(engine).toMatchObject({
    hidden_skills: ["sql"],
    longest_turn_seconds: 7200,
  });

  await owner.follow("General");
  await expect(preview.getByRole("listitem")).toHaveText([/Read an invoice/]);
});

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { ask } from "../support/api";
import { test as base, expect } from "../support/fixtures";

const PAGE = "<script>alert(1)</script>";

const test = base.extend<{ upstream: string }>({
  /** The origin of an agent that answers every message with two named artifacts, one of them a web page. */
  upstream: async ({}, use) => {
    const server = createServer((request, response) => {
      const card = {
        name: "Invoice writer",
        description: "Writes invoices.",
        version: "1.0.0",
        protocolVersion: "0.3.0",
        url: `http://${request.headers.host ?? ""}/rpc`,
        capabilities: {},
        defaultInputModes: ["text/plain"],
        defaultOutputModes: ["text/html", "application/json"],
        skills: [{ id: "write", name: "Write an invoice", description: "Writes one.", tags: ["invoices"] }],
      };
      const file = { name: "invoice.html", mimeType: "text/html", bytes: btoa(PAGE) };
      const artifacts = [
        { artifactId: "1", name: "Invoice", description: "For order 12", parts: [{ kind: "file", file }] },
        { artifactId: "2", name: "Validation", parts: [{ kind: "data", data: { valid: true } }] },
      ];
      const result = { kind: "task", id: "t", contextId: "c", status: { state: "completed" }, artifacts };
      const body = request.method === "GET" ? card : { jsonrpc: "2.0", id: 1, result };
      response.setHeader("content-type", "application/json").end(JSON.stringify(body));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    server.close().closeAllConnections();
  },
});

test("a task shows its artifacts by name, and a web page among them is only ever a download", async ({
  api,
  owner,
  upstream,
}) => {
  const counterparty = await api.create("/counterparties", { url: upstream });
  const engine = { kind: "upstream", counterparty };
  const { id } = await api.openAgent({ name: "Invoices", description: "Writes invoices.", engine });
  await owner.open(owner.teamAddress(`agents/${id}`));
  const task = await ask(owner.door(), (await api.partner("Alder", [id])).key, "Order 12");

  await owner.open(owner.teamAddress(`conversations/tasks/${task.id}`));
  const exchange = owner.panel("Exchange");
  await expect(exchange.getByRole("heading", { level: 3 })).toHaveText(["Invoice", "Validation"]);
  await expect(exchange).toContainText('"valid": true');

  // Without the attribute, only the server's headers keep the browser from showing the page.
  const link = exchange.getByRole("link", { name: "invoice.html" });
  await link.evaluate((element) => {
    element.removeAttribute("download");
    element.setAttribute("target", "_top");
  });
  const [download] = await Promise.all([owner.page.waitForEvent("download"), link.click()]);
  expect([download.suggestedFilename(), await readFile(await download.path(), "utf8")]).toEqual(["invoice.html", PAGE]);
});

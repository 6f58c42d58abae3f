import type { Locator, Page } from "@playwright/test";
import { expect, test } from "../support/fixtures";

interface Content {
  example?: string;
  schema?: { $ref?: string };
}

interface Document {
  paths: Record<string, Record<string, { operationId: string; requestBody?: { content: Record<string, Content> } }>>;
  components: { schemas: Record<string, { examples?: object[] }> };
}

/** Opens an operation and presses "Try it out". */
async function tryOut(page: Page, operationId: string): Promise<Locator> {
  const operation = page.locator(`.opblock[id$="-${operationId}"]`);
  await operation.locator(".opblock-summary-control").click();
  await operation.getByRole("button", { name: "Try it out" }).click();
  return operation;
}

test("an example runs with a token that is not kept, and nothing goes to another host", async ({
  server,
  newCabinet,
}) => {
  const token = server.createOwner("Logistics");
  const { page } = await newCabinet();
  // Not the server's public URL, which the document names.
  const origin = server.origin.replace("127.0.0.1", "localhost");
  const origins = new Set<string>();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.goto(`${origin}/docs/api`);

  await page.getByRole("button", { name: "Authorize", exact: true }).click();
  await page.locator(".modal-ux").getByRole("textbox").fill(token);
  await page.getByRole("button", { name: "Apply credentials" }).click();
  await page.locator(".modal-ux").getByText("Close", { exact: true }).click();
  const create = await tryOut(page, "create_agent");
  await create.getByRole("button", { name: "Execute" }).click();
  const reply = create.locator(".live-responses-table .response");
  await expect(reply.locator(".response-col_status")).toHaveText("201");
  await expect(reply).toContainText('"name": "Depot"');

  expect(await page.context().storageState({ indexedDB: true })).toEqual({ cookies: [], origins: [] });
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
  await page.reload();
  await expect(page.locator(".auth-wrapper .authorize")).toHaveClass(/\bunlocked\b/);
  expect([...origins]).toEqual([origin]);
});

test("every operation is listed, and every body is filled in with the document's example", async ({
  server,
  newCabinet,
}) => {
  const { paths, components } = (await (await fetch(`${server.origin}/openapi.json`)).json()) as Document;
  const operations = Object.values(paths).flatMap((item) => Object.values(item));
  const { page } = await newCabinet();
  await page.goto(`${server.origin}/docs/api`);
  await expect(page.locator(".opblock")).toHaveCount(operations.length);

  const isFile = (mediaType: string) => ["application/zip", "multipart/form-data"].includes(mediaType);
  for (const { operationId, requestBody } of operations) {
    if (!requestBody) continue;
    const operation = await tryOut(page, operationId);
    // Text first: Swagger UI carries a form's fields over into the body that is chosen after it.
    const bodies = Object.entries(requestBody.content).sort(([a], [b]) => Number(isFile(a)) - Number(isFile(b)));
    for (const [mediaType, content] of bodies) {
      await operation.getByLabel("Request content type").selectOption(mediaType);
      if (isFile(mediaType)) {
        await expect(operation.locator("input[type=file]"), operationId).toBeVisible();
      } else {
        const schema = components.schemas[content.schema?.$ref?.split("/").at(-1) ?? ""];
        const example = content.example ?? JSON.stringify(schema?.examples?.[0], null, 2);
        await expect(operation.locator("textarea"), operationId).toHaveValue(example);
      }
    }
    await operation.locator(".opblock-summary-control").click();
  }
});

import { test as base, expect } from "@playwright/test";
import { Api } from "./api";
import { Cabinet } from "./cabinet";
import { MockModel } from "./model";
import { OWNER, Server } from "./server";
import { Site } from "./site";

export { expect };

interface Fixtures {
  /** A fresh server, with no account unless the test also asks for `api` or `owner`. */
  server: Server;
  /** Opens a browser that nobody is signed in to, or another tab in the browser of `beside`. */
  newCabinet: (beside?: Cabinet) => Promise<Cabinet>;
  api: Api;
  /** The operator, signed in. */
  owner: Cabinet;
  model: MockModel;
  site: Site;
}

export const test = base.extend<Fixtures>({
  server: async ({}, use) => {
    const server = await Server.start();
    await use(server);
    await server.stop();
  },
  newCabinet: async ({ browser, server }, use) => {
    const opened: Cabinet[] = [];
    await use(async (beside) => {
      const context = beside?.page.context() ?? (await browser.newContext());
      const cabinet = new Cabinet(await context.newPage(), server.origin);
      opened.push(cabinet);
      return cabinet;
    });
    const complaints = opened.flatMap((cabinet) => cabinet.complaints);
    for (const cabinet of opened) await cabinet.page.context().close();
    expect(complaints, "the browser's console").toEqual([]);
  },
  api: async ({ server }, use) => {
    await use(new Api(server.origin, server.createOwner("Logistics")));
  },
  owner: async ({ api, newCabinet }, use) => {
    // Asking for `api` is what creates the account.
    await api.call("GET", "/team");
    const cabinet = await newCabinet();
    await cabinet.signIn(OWNER);
    await use(cabinet);
  },
  model: async ({}, use) => {
    const model = new MockModel();
    await model.start();
    await use(model);
    model.stop();
  },
  site: async ({}, use) => {
    const site = new Site();
    await site.start();
    await use(site);
    site.stop();
  },
});

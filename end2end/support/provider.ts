import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import type { Cabinet } from "./cabinet";

const CLIENT = { client_id: "doorplate", client_secret: "a secret: with ~ signs & blanks" };
/** A client with no person behind it, as Doorplate is when it calls an upstream agent. */
export const MACHINE = { client_id: "gateway", client_secret: "another: with + signs & 100%", scope: "invoices:read" };
const LASTING_AN_HOUR = ["AccessToken", "ClientCredentials", "Grant", "IdToken", "Interaction", "Session"];
const LOGIN = `<!doctype html><html lang="en"><title>Acme ID</title><link rel="icon" href="data:,">
  <form method="post"><label>Subject <input name="subject"></label><button>Log in</button></form>`;

/**
 * `oidc-provider`, which the OpenID Foundation has certified. It demands PKCE, and gives the email only at its userinfo
 * endpoint. It is on `localhost`, which a browser takes for another site than the server's 127.0.0.1.
 */
export class OpenIdProvider {
  /** The claims of each subject. */
  readonly people = new Map<string, { email: string; email_verified: boolean }>();
  /** Claims that replace those of the ID token, which is then signed again with the provider's own key. */
  forged: object | undefined;
  private readonly key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
  private readonly server = createServer();

  async start(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  get issuer(): string {
    return `http://localhost:${(this.server.address() as AddressInfo).port}`;
  }

  get flags(): string[] {
    const client = [`--oidc-client-id=${CLIENT.client_id}`, `--oidc-client-secret=${CLIENT.client_secret}`];
    return [`--oidc-issuer=${this.issuer}`, ...client, "--oidc-name=Acme ID"];
  }

  /** Begins to answer, for the Doorplate at `origin`. */
  register(origin: string): void {
    const provider = new Provider(this.issuer, {
      clients: [
        { ...CLIENT, redirect_uris: [`${origin}/cabinet/sign-on/callback`] },
        { ...MACHINE, grant_types: ["client_credentials"], redirect_uris: [], response_types: [] },
      ],
      scopes: ["openid", MACHINE.scope],
      jwks: { keys: [this.key.export({ format: "jwk" })] },
      cookies: { keys: ["for tests"] },
      claims: { email: ["email", "email_verified"] },
      pkce: { required: () => true },
      ttl: Object.fromEntries(LASTING_AN_HOUR.map((kind) => [kind, 3600])),
      features: {
        // Its own login page loads a font from the internet.
        devInteractions: { enabled: false },
        clientCredentials: { enabled: true },
        introspection: { enabled: true, allowedPolicy: () => true },
        revocation: { enabled: true },
      },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...this.people.get(sub) }) }),
    });
    provider.use(async (context, next) => {
      await next();
      const body = context.body as { id_token?: string } | undefined;
      if (body?.id_token && this.forged) body.id_token = this.signAgain(body.id_token, this.forged);
    });
    const answer = provider.callback();
    this.server.on("request", (request, response) => {
      void (request.url?.startsWith("/interaction/") ? logIn(provider, request, response) : answer(request, response));
    });
  }

  /** Presses the cabinet's button, logs in afresh as `subject`, and waits until the browser is back. */
  async signOn(cabinet: Cabinet, subject: string): Promise<void> {
    const { page } = cabinet;
    await page.context().clearCookies({ domain: "localhost" });
    await page.getByRole("button", { name: "Continue with Acme ID" }).click();
    await page.getByLabel("Subject").fill(subject);
    await page.getByRole("button", { name: "Log in" }).click();
    await cabinet.hydrated();
  }

  /** What the provider says of one of `MACHINE`'s tokens (RFC 7662). */
  async introspect(token: string): Promise<{ active: boolean; scope?: string }> {
    return (await (await this.post("introspection", token)).json()) as { active: boolean; scope?: string };
  }

  async revoke(token: string): Promise<void> {
    await this.post("revocation", token);
  }

  private post(endpoint: string, token: string): Promise<Response> {
    const body = new URLSearchParams({ token, client_id: MACHINE.client_id, client_secret: MACHINE.client_secret });
    return fetch(`${this.issuer}/token/${endpoint}`, { method: "POST", body });
  }

  private signAgain(token: string, changes: object): string {
    const [header = "", payload = ""] = token.split(".");
    const claims = { ...(JSON.parse(Buffer.from(payload, "base64url").toString()) as object), ...changes };
    const signed = `${header}.${Buffer.from(JSON.stringify(claims)).toString("base64url")}`;
    return `${signed}.${sign("sha256", Buffer.from(signed), this.key).toString("base64url")}`;
  }
}

async function logIn(provider: Provider, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method !== "POST") {
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(LOGIN);
    return;
  }
  const accountId = new URLSearchParams(await text(request)).get("subject") ?? "";
  const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
  grant.addOIDCScope("openid email");
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

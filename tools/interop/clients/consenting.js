// What the TypeScript MCP clients ask of their host for OAuth. consenting.py plays the person.
import { execFileSync } from "node:child_process";

const REDIRECT = "http://127.0.0.1:8976/callback";

/** Keeps whatever the client hands it. */
export class Host {
  redirectUrl = REDIRECT;
  clientMetadata = {
    client_name: "Interop",
    redirect_uris: [REDIRECT],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  };
  /** The query with which the browser came back. */
  callback = new URLSearchParams();
  /** @type {{client_id: string} | undefined} */
  #client;
  /** @type {{access_token: string, token_type: string} | undefined} */
  #tokens;
  /** @type {{authorizationServerUrl: string} | undefined} */
  #discovered;
  #verifier = "";
  #key;

  /** @param {string} key */
  constructor(key) {
    this.#key = key;
  }

  clientInformation = () => this.#client;
  tokens = () => this.#tokens;
  codeVerifier = () => this.#verifier;
  discoveryState = () => this.#discovered;

  /** @param {{client_id: string}} client */
  saveClientInformation(client) {
    this.#client = client;
  }

  /** @param {{access_token: string, token_type: string}} tokens */
  saveTokens(tokens) {
    this.#tokens = tokens;
  }

  /** @param {string} verifier */
  saveCodeVerifier(verifier) {
    this.#verifier = verifier;
  }

  /** @param {{authorizationServerUrl: string}} discovered */
  saveDiscoveryState(discovered) {
    this.#discovered = discovered;
  }

  /** @param {URL} address */
  redirectToAuthorization(address) {
    const back = execFileSync("python3", ["-m", "interop.consenting", address.href], { input: this.#key });
    this.callback = new URL(back.toString()).searchParams;
  }

  /** The next call is refused, as it would be an hour later, and the client has to use its refresh token. */
  spoilAccessToken() {
    if (this.#tokens) this.#tokens.access_token += "spoiled";
  }
}

// The JavaScript SDK's verifier. Reads {"keys": […], "cards": {name: card}} and prints {name: accepted}.
import { json } from "node:stream/consumers";

import { verifyAgentCardSignature } from "@a2a-js/sdk";
import { DefaultAgentCardResolver } from "@a2a-js/sdk/client";

// The SDK reports each signature that does not hold, and standard output is for the result.
console.debug = console.error;

const { keys, cards } = /** @type {{keys: {kid: string}[], cards: Record<string, unknown>}} */ (
  await json(process.stdin)
);
const verify = verifyAgentCardSignature((kid) => {
  const key = keys.find((key) => key.kid === kid);
  return key ? Promise.resolve(key) : Promise.reject(new Error(`no key ${kid}`));
});

/** @type {Record<string, boolean>} */
const accepted = {};
for (const [name, served] of Object.entries(cards)) {
  // Callers verify the card that the resolver returns, which is not the JSON that was served.
  const resolver = new DefaultAgentCardResolver({ fetchImpl: () => Promise.resolve(Response.json(served)) });
  accepted[name] = await verify(await resolver.resolve("http://127.0.0.1/")).then(
    () => true,
    () => false,
  );
}
console.log(JSON.stringify(accepted));

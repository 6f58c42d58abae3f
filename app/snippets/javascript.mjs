// npm install @a2a-js/sdk@1, and save this as ask.mjs
import { SendMessageRequest } from "@a2a-js/sdk";
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from "@a2a-js/sdk/client";

const endpoint = "{{endpoint}}";
const key = "{{key}}";

const fetchImpl = (url, init = {}) => {
  const headers = new Headers(init.headers);
  headers.set("X-Embed-Key", key);
  return fetch(url, { ...init, headers });
};
const factory = new ClientFactory({
  cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
  transports: [new JsonRpcTransportFactory({ fetchImpl })],
});
// Without the slash, the SDK drops the last part of the address.
const client = await factory.createFromUrl(`${endpoint}/`);

const request = SendMessageRequest.fromJSON({
  message: { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text: "{{question}}" }] },
});
for await (const { payload } of client.sendMessageStream(request)) {
  for (const part of payload.value.artifact?.parts ?? []) process.stdout.write(part.content.value);
}
console.log();

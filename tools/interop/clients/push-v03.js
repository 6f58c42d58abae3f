// The JavaScript SDK 0.3 asks for push notifications. Its types are only declarations, so it reads one as plain JSON.
import { ClientFactory } from "a2a-sdk-v03/client";

import { serve } from "./lines.js";

/** @param {{link: string, key: string, message: import("a2a-sdk-v03").Message, body?: string, url?: string, token?: string, spare_url?: string}} call */
async function make({ link, key, message, body, url = "", token, spare_url = "" }) {
  if (body) {
    /** @type {unknown} */
    const task = JSON.parse(body);
    return /** @type {object} */ (task);
  }
  const client = await new ClientFactory().createFromUrl(link, "");
  const withKey = { serviceParameters: { "X-Embed-Key": key } };
  const configuration = { blocking: false, pushNotificationConfig: { url, token } };
  const sent = await client.sendMessage({ message, configuration }, withKey);
  const id = sent.kind === "task" ? sent.id : "";

  const spare = { id: "spare", url: spare_url };
  await client.setTaskPushNotificationConfig({ taskId: id, pushNotificationConfig: spare }, withKey);
  const named = { id, pushNotificationConfigId: "spare" };
  const read = await client.getTaskPushNotificationConfig(named, withKey);
  await client.deleteTaskPushNotificationConfig(named, withKey);
  const left = await client.listTaskPushNotificationConfig({ id }, withKey);
  return { task: id, read: read.pushNotificationConfig.url, left: left.map((it) => it.pushNotificationConfig.url) };
}

await serve(make);

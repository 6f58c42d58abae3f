// The JavaScript SDK 1.x asks for push notifications, and reads one.
import {
  ListTaskPushNotificationConfigsRequest,
  SendMessageRequest,
  StreamResponse,
  Task,
  TaskPushNotificationConfig,
} from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";

import { serve } from "./lines.js";

/** @param {{link: string, key: string, message: object, body?: string, url?: string, token?: string, spare_url?: string}} call */
async function make({ link, key, message, body, url, token, spare_url }) {
  if (body) {
    const { payload } = StreamResponse.fromJSON(JSON.parse(body));
    if (payload?.$case !== "task") throw new Error("the notification holds no task");
    return /** @type {object} */ (Task.toJSON(payload.value));
  }
  const client = await new ClientFactory().createFromUrl(`${link}/`);
  const withKey = { serviceParameters: { "X-Embed-Key": key } };
  const configuration = { returnImmediately: true, taskPushNotificationConfig: { url, token } };
  const sent = await client.sendMessage(SendMessageRequest.fromJSON({ message, configuration }), withKey);
  const taskId = "status" in sent ? sent.id : "";

  const spare = TaskPushNotificationConfig.fromJSON({ taskId, id: "spare", url: spare_url });
  await client.createTaskPushNotificationConfig(spare, withKey);
  const named = { tenant: "", taskId, id: "spare" };
  const read = await client.getTaskPushNotificationConfig(named, withKey);
  await client.deleteTaskPushNotificationConfig(named, withKey);
  const all = ListTaskPushNotificationConfigsRequest.fromJSON({ taskId });
  const { configs } = await client.listTaskPushNotificationConfig(all, withKey);
  return { task: taskId, read: read.url, left: configs.map((config) => config.url) };
}

await serve(make);

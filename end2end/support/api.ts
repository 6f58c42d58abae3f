import { randomUUID } from "node:crypto";

export interface Task {
  id: string;
  status: { state: string };
  artifacts?: { parts: { text: string }[] }[];
}

/** The management API, for arranging what a test is not about. */
export class Api {
  constructor(
    private readonly origin: string,
    private readonly token: string,
  ) {}

  async call<Reply = { id: string }>(method: string, path: string, body?: object): Promise<Reply> {
    const headers = { authorization: `Bearer ${this.token}`, "content-type": "application/json" };
    const response = await fetch(this.origin + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return JSON.parse(text || "null") as Reply;
  }

  async create(path: string, body: object): Promise<string> {
    return (await this.call("POST", path, body)).id;
  }

  /** A published agent with these skills, each a name, a description and a body. */
  async openAgent(agent: object, ...skills: [string, string, string][]): Promise<{ id: string; skills: string[] }> {
    const id = await this.create("/agents", agent);
    const ids = [];
    for (const [name, description, body] of skills) {
      const skill = await this.create("/skills", { name, description, body });
      await this.call("PUT", `/agents/${id}/skills/${skill}`);
      ids.push(skill);
    }
    await this.call("POST", `/agents/${id}/channels/a2a`);
    return { id, skills: ids };
  }

  partner(name: string, agents: string[], more: object = {}): Promise<{ id: string; key: string }> {
    return this.call("POST", "/partners", { name, agents, ...more });
  }
}

/** Calls a door as a partner does. */
export function knock(
  door: string,
  key: string,
  text: string,
  method = "SendMessage",
  configuration = {},
): Promise<Response> {
  const message = { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }] };
  return fetch(door, {
    method: "POST",
    headers: { "x-embed-key": key, "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { message, configuration } }),
  });
}

export async function ask(door: string, key: string, text: string, configuration = {}): Promise<Task> {
  const response = await knock(door, key, text, "SendMessage", configuration);
  if (!response.ok) throw new Error(`the door answered ${response.status}: ${await response.text()}`);
  return ((await response.json()) as { result: { task: Task } }).result.task;
}

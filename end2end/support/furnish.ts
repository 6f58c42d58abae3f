import { type Api, ask } from "./api";
import type { MockModel } from "./model";

const DAY = 86_400_000;

/** Puts something on every page. `dress` is applied to each name, description and message. Returns the pages by name. */
export async function furnish(
  api: Api,
  origin: string,
  model: MockModel,
  dress = (text: string) => text,
): Promise<Record<string, string>> {
  const door = (agent: string) => `${origin}/a2a/v1/agents/${agent}`;
  const skill = (name: string, description: string, body: string): [string, string, string] => [
    dress(name),
    dress(description),
    dress(body),
  ];
  await api.call("PATCH", "/team", { name: dress("Logistics") });
  const prices = { input_price: 3, output_price: 15 };
  const connection = await api.create("/connections", {
    name: dress("Production"),
    kind: "openai",
    base_url: model.address,
    api_key: "mock",
    ...prices,
  });

  const desk = await api.openAgent(
    {
      name: dress("Order desk"),
      description: dress("Answers questions about orders, delivery times and returns for our wholesale customers."),
      instructions: dress("Answer briefly."),
      engine: { kind: "model", connection, model: "mock-small" },
    },
    skill(
      "Delivery times",
      "Says how long a parcel takes to arrive, and what delivery costs.",
      "Parcels take two days.",
    ),
    skill(
      "Returns and refunds",
      "Explains how to send goods back. It does not issue refunds itself.",
      "Return goods in 30 days.",
    ),
    skill(
      "Order changes",
      "Tells until when an order can be changed or cancelled, and how.",
      "Orders can change until noon.",
    ),
  );
  const depot = await api.openAgent(
    { name: dress("Depot gate"), description: dress("Tells drivers when the depot is open and where to unload.") },
    skill("Opening hours", "Gives the depot's opening hours, on holidays too.", "The depot opens at six."),
  );
  const inAWeek = new Date(Date.now() + 7 * DAY).toISOString();
  const northwind = await api.partner(dress("Northwind Traders"), [desk.id, depot.id]);
  const contoso = await api.partner(dress("Contoso Freight"), [desk.id], { monthly_tokens: 3_500 });
  const fabrikam = await api.partner(dress("Fabrikam Retail"), [depot.id], { expires_at: inAWeek });

  // The server itself refuses these, so that the pages have attempts to show.
  const nowhere = `${origin}/nowhere`;
  await api.call("PUT", `/agents/${desk.id}/channels/a2a/options`, { push: true });
  await api.call("PATCH", `/partners/${northwind.id}`, { push_origins: [origin] });
  await api.call("PUT", "/alerts/webhook", { url: nowhere });

  const push = { taskPushNotificationConfig: { url: nowhere } };
  const task = await ask(door(desk.id), northwind.key, dress("How long does a parcel take?"), push);
  const failed = await ask(door(desk.id), northwind.key, dress("Why did my last order fail?"));
  await ask(door(desk.id), contoso.key, dress("When will order 1042 arrive?"));
  await ask(door(desk.id), contoso.key, dress("And order 1043?"));
  await ask(door(depot.id), fabrikam.key, dress("When does the depot open?"));
  await ask(door(depot.id), northwind.key, dress("Any vouchers?"));
  const conversation = (await api.call<{ conversation: string }>("GET", `/tasks/${task.id}`)).conversation;

  const link = await api.call<{ url: string }>("POST", `/agents/${desk.id}/card-link`);
  await fetch(link.url);
  await fetch(`${door(desk.id)}/.well-known/agent-card.json`, { headers: { "x-embed-key": northwind.key } });
  await api.call("PATCH", `/skills/${desk.skills[2] ?? ""}`, { deprecated: true });
  const depotLink = await api.call<{ url: string }>("POST", `/agents/${depot.id}/card-link`);
  const counterparty = await api.create("/counterparties", { url: depotLink.url, key: northwind.key });
  await api.call("PUT", `/agents/${depot.id}/card/public`, { public: true });
  await api.call("POST", `/agents/${depot.id}/channels/mcp`);
  await api.call("POST", `/agents/${depot.id}/channels/website`, { origins: ["https://www.example.com"] });

  await api.call("POST", `/agents/${desk.id}/notes`, {
    text: dress("The warehouse is closed for stocktaking in week 3."),
  });
  await api.call("POST", `/agents/${desk.id}/chat`, { text: dress("How long do parcels take?") });
  await api.call("POST", "/alerts/webhook/test");
  await api.call("POST", "/tokens", { name: dress("Monthly report"), read_only: true });
  const invitation = await api.call<{ url: string }>("POST", "/invitations", {});
  const me = await api.call<{ id: string; team: { id: string } }>("GET", "/me");
  const team = `/cabinet/teams/${me.team.id}`;

  const [agent, partner, known] = [`agents/${desk.id}`, `partners/${northwind.id}`, `directory/${counterparty}`];
  const tabs = (name: string, base: string, ...rest: string[]) =>
    rest.map((tab) => [`${name}-${tab}`, `${base}/${tab}`] as const);
  const plain = [
    "agents",
    "skills",
    "partners",
    "conversations",
    "directory",
    "models",
    "alerts",
    "tokens",
    "audit",
    "server",
    "account",
  ];
  const pages = [
    ...plain.map((name) => [name, name] as const),
    ["team", "settings"],
    ["agent", agent],
    ...tabs("agent", agent, "skills", "answers", "engine", "chat", "notes", "partners", "usage", "versions", "readers"),
    ...tabs("agent", agent, "channels"),
    ["channels-published", `agents/${depot.id}/channels`],
    ["answers-tried", `agents/${depot.id}/answers?search=When+does+the+depot+open`],
    ["detach", `${agent}/skills/${desk.skills[0] ?? ""}`],
    ["skill", `skills/${desk.skills[0] ?? ""}`],
    ["new-skill", `skills/new?agent=${desk.id}`],
    ["new-partner", "partners/new"],
    ["partner", partner],
    ...tabs("partner", partner, "connect", "settings"),
    ["conversation", `conversations/${conversation}`],
    ["threads", `conversations/${conversation}/threads`],
    ["task", `conversations/tasks/${task.id}`],
    ["failed-task", `conversations/tasks/${failed.id}`],
    ["intent", "directory/search?search=opening+hours"],
    ["counterparty", known],
    ...tabs("counterparty", known, "try", "history", "settings"),
    ["leave", `settings/members/${me.id}`],
    ["model", `models/${connection}`],
  ] as const;
  return {
    overview: team,
    ...Object.fromEntries(pages.map(([name, path]) => [name, `${team}/${path}`])),
    join: invitation.url,
  };
}

import { AxeBuilder } from "@axe-core/playwright";
import type { Cabinet } from "./cabinet";

export async function seriousViolations(cabinet: Cabinet): Promise<string[]> {
  const { violations } = await new AxeBuilder({ page: cabinet.page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
}

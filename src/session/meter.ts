import type { ModelPrice } from "@pydantic/genai-prices";
import type { Config } from "../config/config.ts";
import { UserError } from "../protocol/errors.ts";
import type { ModelTarget } from "../protocol/model.ts";
import type { Usage } from "../protocol/transcript.ts";
import { costOf, priceOf } from "./prices.ts";

export interface Totals {
  modelCalls: number;
  toolCalls: number;
  promptTokens: number;
  completionTokens: number;
  cachedTokens: number;
  /** Dollars, or null once any call had no known price. */
  cost: number | null;
}

export function noTotals(): Totals {
  return { modelCalls: 0, toolCalls: 0, promptTokens: 0, completionTokens: 0, cachedTokens: 0, cost: 0 };
}

/** Counts every model call of a session: sub-agents, summaries and the classifier too. */
export class Meter {
  turn = noTotals();
  /** What `--max-cost` limits: the spending since this process opened the session. */
  #spent = 0;
  readonly #prices = new Map<string, Promise<ModelPrice | null>>();

  constructor(private readonly config: Config, readonly session: Totals, private readonly maxCost?: number) {}

  /** With a cost limit, refuses a model whose price is unknown. */
  async admit(target: ModelTarget): Promise<void> {
    if (this.maxCost === undefined || await this.#price(target)) return;
    throw new UserError(
      `--max-cost needs the price of "${target.model}", which is unknown. Add it to the settings, in dollars for a ` +
        `million tokens: "model_prices": {${JSON.stringify(target.model)}: {"input": 1, "output": 5}}`,
    );
  }

  /** Adds a call, and resolves to its cost. */
  async add(target: ModelTarget, usage: Usage): Promise<number | null> {
    const cost = costOf(await this.#price(target), usage);
    this.#spent += cost ?? 0;
    for (const totals of [this.turn, this.session]) {
      totals.modelCalls++;
      totals.promptTokens += usage.promptTokens;
      totals.completionTokens += usage.completionTokens;
      totals.cachedTokens += usage.cachedTokens;
      totals.cost = totals.cost === null || cost === null ? null : totals.cost + cost;
    }
    return cost;
  }

  /** Why no more may be spent, or null. */
  get overLimit(): string | null {
    if (this.maxCost === undefined || this.#spent < this.maxCost) return null;
    return `Stopped at the cost limit of $${this.maxCost}, having spent ${formatCost(this.#spent)}.`;
  }

  #price(target: ModelTarget): Promise<ModelPrice | null> {
    const key = `${target.provider}:${target.model}`;
    if (!this.#prices.has(key)) this.#prices.set(key, priceOf(this.config, target));
    return this.#prices.get(key)!;
  }
}

export function formatCost(cost: number | null): string {
  return cost === null ? "unknown" : `$${cost.toFixed(cost > 0 && cost < 1 ? 4 : 2)}`;
}

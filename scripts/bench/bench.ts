// What every scenario is given.

import { join } from "node:path";
import type { Agent } from "./agent.ts";
import { Desk } from "./desk.ts";
import type { Row } from "./report.ts";
import { Rounds } from "./rounds.ts";
import { makeLargeRepository, makeSmallRepository, type Shape } from "./workspaces.ts";

export type Scenario = (bench: Bench) => AsyncIterable<Row>;

export class Bench {
  readonly #large = new Map<string, Promise<string>>();
  #desks = 0;

  constructor(readonly root: string, readonly quick: boolean, readonly hubble: Agent, readonly peers: Agent[]) {}

  get agents(): Agent[] {
    return [this.hubble, ...this.peers];
  }

  /** A size, or in a quick run a tenth of it. */
  scaled(size: number): number {
    return this.quick ? size / 10 : size;
  }

  /** A new home for an agent, with a small repository of its own unless `work` names one. */
  desk(agent = this.hubble, work?: string): Desk {
    const folder = join(this.root, `desk${++this.#desks}`);
    return new Desk(agent, folder, work ?? makeSmallRepository(join(folder, "work")));
  }

  /** A repository that the scenarios share. */
  large(files: number, shape: Shape = "nested"): Promise<string> {
    const folder = join(this.root, `${shape}${files}`);
    if (!this.#large.has(folder)) this.#large.set(folder, makeLargeRepository(folder, files, shape));
    return this.#large.get(folder)!;
  }

  rounds<Name extends string, Result>(rounds: number, contenders: Record<Name, () => Promise<Result>>) {
    return Rounds.of(this.quick ? 1 : rounds, contenders);
  }

  /** Rounds of the same work at each of some desks, named for their agents. */
  race<Result>(rounds: number, work: (desk: Desk) => Promise<Result>, desks = this.agents.map((a) => this.desk(a))) {
    return this.rounds(rounds, Object.fromEntries(desks.map((desk) => [desk.agent.name, () => work(desk)])));
  }
}

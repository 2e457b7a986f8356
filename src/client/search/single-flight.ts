import { abortable, onAbort } from "../../core/util/time.js";
import type { Call } from "../call.js";
import type { ClientEvent } from "../types.js";

/** The least time with which a call goes on alone, once the work that it joined late has run out of its own. */
const WORTH_TRYING_MS = 1000;

interface Flight<T> {
  calls: Set<Call>;
  controller: AbortController;
  /** The call on whose behalf the work runs. It belongs to no caller, so none can abort it alone. */
  own: Call;
  result: Promise<T>;
}

/** Lets identical calls in flight share one piece of work, which is aborted only when all of them are. */
export class SingleFlight<T> {
  readonly #flights = new Map<string, Flight<T>>();

  async run(key: string, call: Call, work: (call: Call) => Promise<T>): Promise<T> {
    call.signal.throwIfAborted();
    const flight = this.#flights.get(key) ?? this.#start(key, call, work);
    flight.calls.add(call);
    const detach = onAbort(call.signal, () => {
      flight.calls.delete(call);
      if (flight.calls.size > 0) return;
      this.#remove(key, flight);
      flight.controller.abort(call.signal.reason);
    });
    try {
      return await call.budget.charge(abortable(flight.result, call.signal)).finally(detach);
    } catch (error) {
      if (!flight.own.budget.isSpent || call.budget.remainingMs() < WORTH_TRYING_MS) throw error;
      return this.run(key, call, work);
    }
  }

  #start(key: string, first: Call, work: (call: Call) => Promise<T>): Flight<T> {
    const calls = new Set([first]);
    const controller = new AbortController();
    const onEvent = (event: ClientEvent): void => {
      for (const call of calls) call.onEvent(event);
    };
    const own: Call = { ...first, signal: controller.signal, budget: first.budget.fork(), onEvent };
    const flight: Flight<T> = {
      calls,
      controller,
      own,
      result: work(own).finally(() => this.#remove(key, flight)),
    };
    this.#flights.set(key, flight);
    return flight;
  }

  #remove(key: string, flight: Flight<T>): void {
    if (this.#flights.get(key) === flight) this.#flights.delete(key);
  }
}

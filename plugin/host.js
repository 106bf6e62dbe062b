/** Using a dsh whose interface changes between versions: a part that cannot be used is logged, and the rest goes on. */

export function guardedHost(ctx) {
  const told = new Set()

  function log(text) {
    // The packaged dsh prints its logger nowhere, and under the SDK stdout carries the protocol.
    console.error(`[echolocate] ${text}`)
    try {
      ctx.logger.warn('%s', text)
    } catch {
      // standard error has it
    }
  }

  /** The result of `step`, or undefined if it throws or rejects. `loss` says what the user goes without, once. */
  function attempt(loss, step) {
    const report = (error) => {
      if (!told.has(loss)) log(`${loss}: ${error?.message ?? error}`)
      told.add(loss)
    }
    try {
      const result = step()
      // Not every thenable: dsh's disposers are callable ones.
      return result instanceof Promise ? result.catch(report) : result
    } catch (error) {
      return report(error)
    }
  }

  const unusable = (event) => `This dsh's ${event} hook cannot be used`

  /** A throw in a listener would cancel the user's conversation. */
  function on(event, listener) {
    attempt(unusable(event), () => ctx.on(event, (...values) => attempt(unusable(event), () => listener(...values))))
  }

  /** For an event whose listeners wrap each other. `wrapper` guards its own work, since dsh's errors must pass. */
  function around(event, wrapper) {
    attempt(unusable(event), () => {
      try {
        ctx.on(event, wrapper, { prepend: true })
      } catch {
        ctx.on(event, wrapper) // dsh 0.4 changed the options
      }
    })
  }

  return { ctx, log, attempt, on, around }
}

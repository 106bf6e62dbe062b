/** dsh keeps only the text of a tool's error. This adds what a card needs: Python's account of it, or that it was a stop. */

import { AsyncLocalStorage } from 'node:async_hooks'

/** Returns `resident.call`, as the tools and providers use it. */
export function explainFailures(host, resident) {
  const toolCall = new AsyncLocalStorage()

  host.around('tools/execute', async (_execution, next) => {
    const failure = {}
    const result = await toolCall.run(failure, next)
    return result?.isError && failure.card ? { ...result, meta: failure.card } : result
  })

  return async (op, args, limits) => {
    const failure = toolCall.getStore() ?? {}
    try {
      return await resident.call(op, args, limits)
    } catch (error) {
      failure.card = limits.signal?.reason?.kind === 'user' ? { stopped: true } : error.card
      throw error
    }
  }
}

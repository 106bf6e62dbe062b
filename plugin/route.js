/** The settings page's way to Python. dsh lets only a logged-in browser through to a `connection.fetch` route. */

import { overridden } from './providers.js'

const BUDGET_MS = 120_000

export function registerRoute(ctx, resident, refreshTools, log) {
  async function answer(request) {
    const body = await request.json().catch(() => null)
    if (typeof body?.op !== 'string') return { error: 'The request must be a JSON object with an "op".' }
    if (body.op === 'retry') resident.retry()
    if (body.op === 'retry' || body.op === 'host') return {}
    try {
      return { result: await resident.call('page', body, { signal: request.signal, budgetMs: BUDGET_MS }) }
    } catch (error) {
      return { error: error.message }
    } finally {
      await refreshTools()
    }
  }

  async function fetch(request) {
    const outcome = await answer(request)
    return Response.json({ host: { python: resident.status, overridden: overridden(ctx) }, ...outcome })
  }

  // Only the web profile has this service.
  ctx.inject?.(['connection'], (scope) => {
    try {
      scope.connection.fetch.register({ path: '/api/echolocate', methods: ['POST'], requestBody: 'buffered', fetch })
    } catch (error) {
      log(`The settings page cannot be served by this dsh; use \`echolocate config\`. ${error.message}`)
    }
  })
}

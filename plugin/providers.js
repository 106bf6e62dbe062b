/** The providers behind dsh's own web_search and web_fetch. */

import { PROVIDER } from './choice.js'

// Presets mount these tools out of the host's sight, with these budgets.
const BUDGET_MS = { web_search: 60_000, web_fetch: 30_000 }

export function registerProviders({ ctx, attempt }, call) {
  const budgetOf = (tool) =>
    attempt("dsh's time budgets cannot be read", () => ctx.tools.get(tool)?.timeoutMs) ?? BUDGET_MS[tool]
  const through = (op, tool) => (request, signal) => call(op, request, { signal, budgetMs: budgetOf(tool) })
  // Always available: a call's own error says what is wrong, where dsh's would only say "unavailable".
  const provider = { id: PROVIDER, title: PROVIDER, available: () => true }
  attempt('web_search is not served', () =>
    ctx.web.registerSearchProvider({ ...provider, search: through('search', 'web_search') }),
  )
  attempt('web_fetch is not served', () =>
    ctx.web.registerFetchProvider({ ...provider, fetch: through('fetch', 'web_fetch') }),
  )
}

/** The providers behind dsh's own web_search and web_fetch. */

const ID = 'echolocate'
// Presets mount these tools out of the host's sight, with these budgets.
const BUDGET_MS = { web_search: 60_000, web_fetch: 30_000 }

export function registerProviders(ctx, resident) {
  const through = (op, tool) => (request, signal) =>
    resident.call(op, request, { signal, budgetMs: ctx.tools.get?.(tool)?.timeoutMs ?? BUDGET_MS[tool] })
  // Always available: a call's own error says what is wrong, where dsh's would only say "unavailable".
  const provider = { id: ID, available: () => true }
  ctx.web.registerSearchProvider?.({ ...provider, search: through('search', 'web_search') })
  ctx.web.registerFetchProvider?.({ ...provider, fetch: through('fetch', 'web_fetch') })
}

/** Whether dsh's own "Web search" setting, which outranks our patch, names another provider. */
export function overridden(ctx) {
  const other = (field) => {
    const setting = ctx.web.config?.[field] ?? ctx.web[`${field}Id`]
    const id = typeof setting?.get === 'function' ? setting.get() : setting
    return typeof id === 'string' && id !== ID
  }
  return { search: other('searchProvider'), fetch: other('fetchProvider') }
}

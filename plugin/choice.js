/** Which provider dsh has chosen. `cordis.patch.yml` makes that ours for as long as our row is switched on. */

export const PROVIDER = 'echolocate'

/** Whether dsh's own "Web search" setting, which outranks our patch, names another provider. */
export function overridden({ ctx, attempt }) {
  const isOther = (field) =>
    attempt("dsh's choice of provider cannot be read", () => {
      const setting = ctx.web.config?.[field] ?? ctx.web[`${field}Id`]
      const id = typeof setting?.get === 'function' ? setting.get() : setting
      return typeof id === 'string' && id !== PROVIDER
    }) ?? false
  return { search: isOther('searchProvider'), fetch: isOther('fetchProvider') }
}

/** dsh works out the `web` row's expressions only when that row starts, so start it again when they have gone stale. */
export function followOurSwitch({ ctx, attempt }) {
  const loss = "Switching echolocate's row on or off takes effect only when dsh restarts"
  const loader = attempt(loss, () => ctx.get('loader'))

  async function restartIfStale() {
    const row = [...loader.entries()].find(({ options }) => options.id === 'web')
    const live = row?.ctx.get('web')?.config
    if (!live) return // dsh is closing, or is too old to change providers while it runs
    const isStale = ([field, value]) =>
      value?.__jsExpr?.includes(PROVIDER) && row.evaluate(value.__jsExpr) !== live[field].get()
    if (Object.entries(row.options.config).some(isStale)) await row.fiber.restart()
  }

  // On a timer, so that the loader has finished with our own row.
  const check = () => void setTimeout(attempt, 0, loss, restartIfStale).unref()
  ctx.effect(() => {
    check()
    return check
  })
}

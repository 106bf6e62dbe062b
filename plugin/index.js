/** The dsh plugin's host half: it connects dsh to one resident Python process, which does all the work. */

import { hostEnvironment } from './environment.js'
import { registerProviders } from './providers.js'
import { Resident } from './resident.js'
import { registerRoute } from './route.js'
import { offerTools } from './tools.js'

export const name = 'echolocate'
export const inject = ['tools', 'web']

export function apply(ctx) {
  const log = (text) => {
    // The packaged dsh prints its logger nowhere, and under the SDK stdout carries the protocol.
    ctx.logger?.warn?.('%s', text)
    console.error(`[echolocate] ${text}`)
  }
  const resident = new Resident(hostEnvironment(ctx), log)
  ctx.effect(() => () => resident.close())
  resident.start()

  registerProviders(ctx, resident)
  const refreshTools = offerTools(ctx, resident, log)
  registerRoute(ctx, resident, refreshTools, log)
}

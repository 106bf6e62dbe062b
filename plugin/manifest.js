/** What Python has to tell dsh before it is running. `scripts/generate_dsh_tools.py` writes the file. */

import { readFileSync } from 'node:fs'

export const manifest = JSON.parse(readFileSync(new URL('./tools.json', import.meta.url), 'utf8'))

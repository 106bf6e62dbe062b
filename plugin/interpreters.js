/** The commands that might start a suitable Python, best first. Only running one proves it. */

import { lstatSync } from 'node:fs'
import { homedir } from 'node:os'
import path from 'node:path'

import { manifest } from './manifest.js'

const WINDOWS = process.platform === 'win32'
const VERSIONS = ['3.13', '3.12', '3.14', '3.11']
// No site-packages and no PYTHONPATH: the pinned packages are the only ones.
const ISOLATED = ['-E', '-S']

/** Yields `{program, args, own?, downloads?}`. `own` says that the interpreter has the dependencies already. */
export function* candidates(variable) {
  const folders = searchPath(variable)
  const chosen = variable(manifest.interpreterVariable)?.trim().replace(/^"(.*)"$/, '$1')
  if (chosen) {
    const [onPath] = chosen === path.basename(chosen) ? find([chosen.replace(/\.exe$/i, '')], folders) : []
    yield { program: onPath ?? path.resolve(chosen.replace(/^~(?=[\\/])/, homedir)), args: [], own: true }
    return
  }
  const names = ['python3', 'python', 'py', ...VERSIONS.map((version) => `python${version}`)]
  const pythons = [...find([WINDOWS ? 'python' : 'python3'], bundled(variable)), ...find(names, folders)]
  // Apple's is too old, and without the developer tools it opens an installer's dialog.
  for (const program of pythons.filter((one) => process.platform !== 'darwin' || one !== '/usr/bin/python3')) {
    yield { program, args: ISOLATED }
  }
  for (const program of find(['uv'], folders).slice(0, 1)) {
    const wanted = `>=${manifest.python}`
    yield { program, args: ['run', '--no-project', '--python', wanted, 'python', ...ISOLATED], downloads: true }
  }
}

/** PATH, and the usual places that it lacks in an app started from the Dock or before an install. */
export function searchPath(variable) {
  const home = homedir()
  const local = variable('LOCALAPPDATA') ?? ''
  const usual = {
    darwin: ['/opt/homebrew/bin', '/usr/local/bin', '/Library/Frameworks/Python.framework/Versions/Current/bin'],
    win32: VERSIONS.map((version) => path.join(local, 'Programs', 'Python', `Python${version.replace('.', '')}`)),
  }
  const listed = (variable('PATH') ?? '').split(path.delimiter).map((entry) => entry.replaceAll('"', ''))
  const folders = [...listed, path.join(home, '.local', 'bin'), ...(usual[process.platform] ?? [])]
  // A relative entry would run a program from whatever project is open.
  return [...new Set(folders.filter((folder) => path.isAbsolute(folder)))]
}

/** Where dsh keeps a Python of its own. */
function bundled(variable) {
  const roots = [
    variable('DSH_PRIMARY_RUNTIME'),
    variable('DSH_BUNDLED_PRIMARY_RUNTIME'),
    process.resourcesPath && path.join(process.resourcesPath, 'runtime', 'primary-runtime'),
    path.join(variable('DSH_HOME') ?? path.join(homedir(), '.dsh'), 'dsh-runtimes', 'dsh-primary-runtime'),
  ]
  return roots.filter(Boolean).map((root) => path.resolve(root, 'dependencies', 'python', WINDOWS ? '' : 'bin'))
}

function find(names, folders) {
  const files = names.map((name) => (WINDOWS ? `${name}.exe` : name))
  return files.flatMap((file) => folders.map((folder) => path.join(folder, file))).filter(exists)
}

function exists(file) {
  try {
    return !lstatSync(file).isDirectory() // not stat, which fails on the Microsoft Store's launchers
  } catch {
    return false
  }
}

// ESLint is no dependency of the package, so this file imports nothing and names its own rules.

const all = (value) => (names) => Object.fromEntries(names.match(/\S+/g).map((name) => [name, value]))
const readonly = all('readonly')
const errors = all('error')

const everywhere = readonly(`
  AbortController AbortSignal Response URL clearInterval clearTimeout console fetch performance setInterval setTimeout
  structuredClone
`)

export default [
  { ignores: ['.tools/', '.venv/', 'plugin/client.js'] },
  {
    files: ['**/*.{js,mjs}'],
    languageOptions: { ecmaVersion: 2025, sourceType: 'module', globals: everywhere },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      ...errors(`
        array-callback-return no-async-promise-executor no-cond-assign no-const-assign no-constant-binary-expression
        no-dupe-class-members no-dupe-else-if no-dupe-keys no-duplicate-case no-duplicate-imports no-empty no-eval
        no-fallthrough no-implied-eval no-new-func no-redeclare no-self-assign no-throw-literal no-undef
        no-unexpected-multiline no-unreachable no-unsafe-finally no-unsafe-optional-chaining
        no-unused-private-class-members no-useless-escape no-var prefer-const use-isnan valid-typeof
      `),
      eqeqeq: ['error', 'smart'],
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['plugin/*.js'],
    languageOptions: { globals: readonly('process') },
    rules: {
      // Under the SDK, dsh's stdout carries its protocol.
      'no-console': ['error', { allow: ['error'] }],
      // An export that a later dsh drops would stop the plugin from loading.
      'no-restricted-imports': ['error', { patterns: ['@deepseek-ai/*'] }],
    },
  },
  {
    files: ['**/*.mjs'],
    languageOptions: { globals: readonly('Buffer process') },
  },
  {
    files: ['plugin/page/**/*.js'],
    languageOptions: { globals: readonly('ResizeObserver document navigator requestAnimationFrame window') },
    rules: {
      // Titles and snippets from the web are drawn as text.
      'no-restricted-syntax': ['error', 'Identifier[name=/^(innerHTML|outerHTML|dangerouslySetInnerHTML)$/]'],
    },
  },
]

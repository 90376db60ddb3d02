// Writes prices.tsv from an unpacked copy of the npm package @pydantic/genai-prices:
//
//   node generate.mjs PACKAGE_FOLDER > prices.tsv
import { readFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'

const folder = process.argv[2]
const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`))
const providers = await (await import(pathToFileURL(`${folder}/dist/index.js`))).waitForUpdate()
const today = new Date().toISOString().slice(0, 10)

const signs = { equals: '=', starts_with: '^', ends_with: '$', contains: '*' }
const literal = (text) => text.toLowerCase().replace(/[^\w-]/g, '\\$&')

function rules(match) {
  const [[kind, value]] = Object.entries(match)
  if (kind === 'or') return value.flatMap(rules)
  return [signs[kind] ? signs[kind] + value.toLowerCase() : '~' + regex(match)]
}

function regex(match) {
  const [[kind, value]] = Object.entries(match)
  switch (kind) {
    case 'or': return value.map(regex).join('|')
    case 'and': return '^' + value.map((m) => `(?=.*?(?:${regex(m)}))`).join('')
    case 'regex': return value
    case 'equals': return `^${literal(value)}$`
    case 'starts_with': return `^${literal(value)}`
    case 'ends_with': return `${literal(value)}$`
    case 'contains': return literal(value)
    default: throw new Error(`unknown kind of match: ${kind}`)
  }
}

const base = (price) => price?.base ?? price

// The prices in force today; of those that vary by the hour, the dearest.
function current(prices) {
  if (!Array.isArray(prices)) return prices
  const started = prices.filter((p) => !(p.constraint?.start_date > today))
  const since = started.findLastIndex((p) => p.constraint?.start_date)
  return started.slice(Math.max(since, 0)).map((p) => p.prices)
    .reduce((a, b) => (base(a.output_mtok) > base(b.output_mtok) ? a : b))
}

function rate(model) {
  const p = current(model.prices)
  if (model.id.endsWith(':free')) return '0 0 0'
  if (p.input_mtok === undefined || p.output_mtok === undefined || p.requests_kcount) return '?'
  return [p.input_mtok, p.cache_read_mtok ?? p.input_mtok, p.output_mtok].map(base).join(' ')
}

console.log(`# Derived from ${name} ${version} (see LICENSE) by generate.mjs; prices as of ${today}.`)
for (const provider of providers) {
  console.log(`\n${provider.id}\t${provider.api_pattern}`)
  for (const model of provider.models) console.log([rate(model), ...new Set(rules(model.match))].join('\t'))
}

// Bundles the command, the library and the page into dist/, and writes the configuration's JSON Schema beside them.
import fs from 'node:fs';
import { build } from 'esbuild';
import { buildCommand } from './build-command.mjs';
import { buildPage } from './build-page.mjs';

/** Loaded on every start or commit, where resolving hundreds of small modules would be most of the time. */
const BUNDLED =
  /^(zod|yaml|commander|simple-git|chokidar|gray-matter|markdown-it|mustache|ignore|jsonc-parser|fastest-levenshtein|picocolors|string-width|env-paths|p-limit|@exodus\/bytes|@secretlint\/.*)$/;

const manifest = JSON.parse(fs.readFileSync('package.json', 'utf8'));
const packages = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

fs.rmSync('dist', { recursive: true, force: true });
const others = Promise.all([buildPage(), buildCommand()]);
const { metafile } = await build({
  entryPoints: ['src/index.ts'],
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  external: packages.filter((name) => !BUNDLED.test(name)),
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
});

const folders = new Set(
  [...Object.keys(metafile.inputs), ...(await others).flat()].flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  ),
);
const notices = [...folders].sort().map((folder) => {
  const { name, version, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
  const files = fs.readdirSync(folder).filter((entry) => /^(licen[cs]e|third.party.notices)/i.test(entry));
  const texts = files.map((file) => fs.readFileSync(`${folder}/${file}`, 'utf8').trim());
  return `${name} ${version} (${license})\n\n${texts.join('\n\n')}\n`;
});
fs.writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));

const { configJsonSchema } = await import('../dist/index.js');
fs.writeFileSync('dist/config.schema.json', `${JSON.stringify(configJsonSchema(), null, 2)}\n`);

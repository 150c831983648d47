// Builds dist/kickoff.cjs, which knows the commands' definitions, and the bundles in dist/cli/ that it loads on demand.
import fs from 'node:fs';
import { relative, resolve } from 'node:path';
import v8 from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

/** The libraries that only some runs need, by the bundle that they go into. */
const LIBRARIES = {
  models: /^@ai-sdk\//,
  secrets: /^@secretlint\//,
  servers: /^(hono|@hono\/|@modelcontextprotocol\/)/,
  prompts: /^@clack\//,
};

const COMMON = {
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  // Node prints the whole line of an uncaught error.
  lineLimit: 400,
  define: { 'import.meta.url': '__url' },
  external: ['node-llama-cpp', 'playwright-core'],
  metafile: true,
  logLevel: 'warning',
};
const URL_OF_FILE = 'const __url = require("node:url").pathToFileURL(__filename).href;';

/** The names of each bundle's modules. They are filled in while the bundles that import them are built. */
const members = {};

/** Leaves to `load` whatever `bundleOf` puts into another bundle. */
function routing(bundleOf, load) {
  return {
    name: 'routing',
    setup(bundler) {
      bundler.onResolve({ filter: /\/peer\.js$/ }, () => ({ path: './peer.cjs', external: true }));
      // gray-matter's own YAML engine is never called, and would load a JavaScript parser at every start.
      const unused = { contents: 'exports.safeLoad = exports.safeDump = () => {};' };
      bundler.onLoad({ filter: /[\\/]js-yaml[\\/]index\.js$/ }, () => unused);
      bundler.onResolve({ filter: /./, namespace: 'file' }, (asked) => {
        const bundle = !asked.importer.includes('node_modules') && bundleOf(asked);
        if (!bundle) return undefined;
        const name = asked.path.startsWith('.')
          ? `./${relative('.', resolve(asked.resolveDir, asked.path))}`
          : asked.path;
        (members[bundle] ??= new Set()).add(name);
        return { path: name.replaceAll('\\', '/'), namespace: 'routed', pluginData: bundle };
      });
      bundler.onLoad({ filter: /./, namespace: 'routed' }, ({ path, pluginData }) => ({
        contents: `module.exports = ${load}(${JSON.stringify(pluginData)}, ${JSON.stringify(path)});`,
        resolveDir: '.',
      }));
    },
  };
}

function buildBundle(bundle, plugins = []) {
  const names = [...members[bundle]].map((name) => JSON.stringify(name.replaceAll('\\', '/'))).sort();
  const contents = `module.exports = {${names.map((name) => `${name}: () => require(${name})`)}};`;
  return build({
    ...COMMON,
    stdin: { contents, resolveDir: '.' },
    outfile: `dist/cli/${bundle}.cjs`,
    supported: { 'dynamic-import': false },
    banner: { js: `(function (module, require, __filename, __load) {"use strict";${URL_OF_FILE}` },
    footer: { js: '})' },
    plugins,
  });
}

/** Gives the paths of the files that went in. */
export async function buildCommand() {
  const commands = ({ kind }) => kind === 'dynamic-import' && 'commands';
  const library = ({ path }) => Object.keys(LIBRARIES).find((bundle) => LIBRARIES[bundle].test(path));
  const results = [
    await build({
      ...COMMON,
      entryPoints: ['src/cli/kickoff.ts'],
      outfile: 'dist/kickoff.cjs',
      banner: { js: `"use strict";${URL_OF_FILE}` },
      plugins: [routing(commands, 'require("./src/cli/bundles.js").load')],
    }),
    await buildBundle('commands', [routing(library, '__load')]),
    ...(await Promise.all(Object.keys(LIBRARIES).map((bundle) => buildBundle(bundle)))),
    await build({ ...COMMON, entryPoints: ['src/providers/peer.ts'], outfile: 'dist/cli/peer.cjs' }),
  ];
  fs.chmodSync('dist/kickoff.cjs', 0o755);
  for (const bundle of Object.keys(members)) {
    const file = `dist/cli/${bundle}.cjs`;
    // Every function is compiled now. The flag is part of a cache's signature, so it is set back first.
    v8.setFlagsFromString('--no-lazy');
    const script = new Script(fs.readFileSync(file, 'utf8'), { filename: file });
    v8.setFlagsFromString('--lazy');
    fs.writeFileSync(`${file}.cache`, script.createCachedData());
  }
  return results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
}

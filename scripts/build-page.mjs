// Bundles the page of `kickoff ui` into dist/page/.
import fs from 'node:fs';
import { build } from 'esbuild';

const MERMAID = 'node_modules/mermaid/dist/mermaid.min.js';

/** Gives the paths of the files that went in. */
export async function buildPage() {
  const { metafile } = await build({
    entryPoints: [
      { out: 'page', in: 'src/web/page/main.tsx' },
      { out: 'page', in: 'src/web/page/styles/page.css' },
      { out: 'diagram', in: 'src/web/page/diagram-worker.ts' },
      { out: 'index', in: 'src/web/page/index.html' },
      { out: 'icon', in: 'src/web/page/icon.svg' },
    ],
    outdir: 'dist/page',
    tsconfig: 'src/web/page/tsconfig.json',
    loader: { '.html': 'copy', '.svg': 'copy' },
    bundle: true,
    minify: true,
    target: 'es2022',
    metafile: true,
    logLevel: 'warning',
  });
  // Mermaid's own bundle goes in front of the worker as it is: bundling it again would double the time of a build.
  const worker = 'dist/page/diagram.js';
  fs.writeFileSync(worker, `${fs.readFileSync(MERMAID, 'utf8')}\n;${fs.readFileSync(worker, 'utf8')}`);
  return [...Object.keys(metafile.inputs), MERMAID];
}

import DOMPurify from 'dompurify';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { printable } from '../../core/escape.js';
import { baseName } from '../../core/paths.js';
import type { Paper } from '../protocol.js';
import { useReply } from './client.js';
import { drawDiagrams } from './diagrams.js';
import { Dialog } from './dialog.js';
import { Loaded } from './notice.js';
import { parseRoute, type Route } from './route.js';
import { words } from './wording.js';

/** The server's HTML has nothing else in it. This is the second wall, and the CSP is the third. */
const ALLOWED = {
  ALLOWED_TAGS:
    'a blockquote br code em h1 h2 h3 h4 h5 h6 hr li ol p pre s span strong table tbody td th thead tr ul'.split(' '),
  ALLOWED_ATTR: 'aria-label class data-line href rel role start target title'.split(' '),
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
};

function reveal(within: Element, line: number): void {
  const block = [...within.querySelectorAll<HTMLElement>('[data-line]')].findLast(
    ({ dataset }) => Number(dataset.line) <= line,
  );
  block?.classList.add('cited');
  block?.scrollIntoView({ block: 'center' });
}

interface Place {
  /** The project whose meeting the document may cite. */
  readonly name?: string;
  readonly line?: string;
}

/** A citation opens over the document, so that the reader keeps their place. */
function Prose({ html, name, line }: Place & { html: string }): VNode {
  const prose = useRef<HTMLDivElement>(null);
  const [cited, setCited] = useState<Route['query']>();
  useLayoutEffect(() => {
    if (!prose.current) return;
    prose.current.replaceChildren(DOMPurify.sanitize(html, { ...ALLOWED, RETURN_DOM_FRAGMENT: true }) ?? '');
    drawDiagrams(prose.current);
    if (line) reveal(prose.current, Number(line));
  }, [html, line]);
  useLayoutEffect(() => {
    prose.current?.addEventListener('click', (event) => {
      const link = (event.target as Element).closest<HTMLAnchorElement>('a.cite[href]');
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      setCited(parseRoute(link.hash).query);
    });
  }, []);
  return (
    <>
      <div class="prose" ref={prose} />
      {cited?.path && (
        <Dialog wide title={baseName(cited.path)} onClose={() => setCited(undefined)}>
          <FileView path={cited.path} line={cited.line} name={name} />
        </Dialog>
      )}
    </>
  );
}

export function PaperView({
  paper,
  title,
  ...place
}: Place & { paper: Paper & { id?: string }; title?: string }): VNode {
  const { path, text, html, id } = paper;
  const [showsSource, setShowsSource] = useState(false);
  return (
    <article class="card paper" aria-label={title ?? path}>
      <header>
        {title && <h2>{title}</h2>}
        <code>{path}</code>
        {id && <code title={id}>{id.slice(0, 12)}</code>}
        {html !== null && (
          <button type="button" class="plain" aria-pressed={showsSource} onClick={() => setShowsSource(!showsSource)}>
            {words.paper.source}
          </button>
        )}
      </header>
      {html === null || showsSource ? <pre class="source">{printable(text)}</pre> : <Prose html={html} {...place} />}
    </article>
  );
}

export function FileView({ path, revision, ...place }: Place & { path: string; revision?: unknown }): VNode {
  const reply = useReply<Paper>('file', { path, name: place.name ?? '' }, revision);
  return <Loaded reply={reply}>{(paper) => <PaperView key={paper.path} paper={paper} {...place} />}</Loaded>;
}

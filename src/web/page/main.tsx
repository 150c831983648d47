import { render, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Overview } from '../protocol.js';
import { Catalogue, type Filter } from './catalogue.js';
import { takeToken } from './client.js';
import { Keys, type Overlay, useKeys } from './keys.js';
import { type Live, useLive } from './live.js';
import { Trouble } from './notice.js';
import { Operations } from './operations.js';
import { FileView } from './paper.js';
import { applyPreferences, switchLanguage, switchTheme } from './preferences.js';
import { type Route, useRoute } from './route.js';
import { Start } from './start.js';
import { CommandButton } from './steering.js';
import { Subject } from './subject.js';
import { type Need, needsOf, Waiting } from './waiting.js';
import { facts, words } from './wording.js';

function Header({
  overview,
  view,
  open,
}: {
  overview?: Overview;
  view: string;
  open: (overlay: Overlay) => void;
}): VNode {
  return (
    <header class="top">
      <a class="brand" href="#/">
        <img src="icon.svg" alt="kickoff" width={24} height={24} />
        <span class="clamp">{overview?.repository}</span>
      </a>
      <nav>
        <a href="#/" aria-current={view !== 'operations'}>
          {words.nav.work}
        </a>
        <a href="#/operations" aria-current={view === 'operations'}>
          {words.nav.operations}
        </a>
      </nav>
      {overview && (
        <span class={`daemon ${overview.daemon.running ? 'good' : 'calm'}`}>
          {overview.daemon.running ? words.nav.running : words.nav.stopped}
        </span>
      )}
      <div class="buttons">
        <button
          type="button"
          class="plain desk"
          aria-label={words.keys.title}
          title={words.keys.title}
          onClick={() => open('keys')}
        >
          ?
        </button>
        <button type="button" class="plain" onClick={switchLanguage}>
          {words.otherLanguage}
        </button>
        <button type="button" class="plain" aria-label={words.theme} title={words.theme} onClick={switchTheme}>
          <span class="half" />
        </button>
        <button type="button" class="primary" onClick={() => open('start')}>
          {words.start.button}
        </button>
      </div>
    </header>
  );
}

function View({ live, needs, route: { view, query } }: { live: Live; needs: readonly Need[]; route: Route }): VNode {
  const { overview, entries } = live;
  const { name = '', path = '', request } = query;
  const [filter, setFilter] = useState<Filter>({ text: '' });
  if (view === 'operations') return <Operations overview={overview} />;
  if (view === 'file') return <FileView path={path} line={query.line} revision={overview.revision} />;
  if (view !== 'work') {
    return (
      <>
        <Waiting needs={needs} />
        <Catalogue entries={entries} filter={filter} onFilter={setFilter} />
      </>
    );
  }
  const entry = entries.get(name);
  if (entry) return <Subject key={name} entry={entry} overview={overview} query={query} />;
  const obstacle = overview.problems.find((problem) => problem.path === request) ?? overview.daemon.waiting;
  return (
    <>
      <p class="card empty">{request ? words.start.pending : words.list.unknown(name)}</p>
      <Trouble problem={obstacle} />
    </>
  );
}

function App(): VNode {
  const { live, problem } = useLive();
  const route = useRoute();
  const [overlay, setOverlay] = useState<Overlay>();
  const main = useRef<HTMLElement>(null);
  const needs = useMemo(() => (live ? needsOf(live) : []), [live]);
  const onClose = (): void => setOverlay(undefined);
  const paused = live?.overview.daemon.paused ?? null;
  useKeys(setOverlay);
  useEffect(() => {
    const title = facts(route.query.name, live?.overview.repository, 'kickoff');
    document.title = needs.length > 0 ? `(${needs.length}) ${title}` : title;
  });
  useLayoutEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [route.view, route.query.name]);
  return (
    <>
      <Header overview={live?.overview} view={route.view} open={setOverlay} />
      <main ref={main} tabIndex={-1}>
        <Trouble problem={problem} />
        {paused !== null && (
          <div class="notice warn" role="status">
            {words.steer.allPaused(paused)}
            <CommandButton label={words.steer.resumeAll} command={{ do: 'resume' }} />
          </div>
        )}
        {live ? (
          <View live={live} needs={needs} route={route} />
        ) : (
          !problem && <p class="empty loading">{words.loading}</p>
        )}
      </main>
      {overlay === 'start' && <Start onClose={onClose} />}
      {overlay === 'keys' && <Keys onClose={onClose} />}
    </>
  );
}

takeToken();
applyPreferences();
render(<App />, document.body);

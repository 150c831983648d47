import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { baseName } from '../../core/paths.js';
import type { Detail, Entry, LiveTurn, Overview } from '../protocol.js';
import { Approval } from './approval.js';
import { captionOf } from './catalogue.js';
import { send, useReply } from './client.js';
import { Debate } from './debate.js';
import { Form } from './dialog.js';
import { Loaded, Trouble } from './notice.js';
import { Paged } from './paged.js';
import { FileView } from './paper.js';
import { linkTo, type Route } from './route.js';
import { PhaseLine, StateBadge } from './standing.js';
import { isToWrite, Steering } from './steering.js';
import { dollars, duration, facts, moment, words } from './wording.js';

type Tab = keyof typeof words.tabs;

function Turn({ provider, role, seat, started, outcome }: LiveTurn): VNode {
  const [now, setNow] = useState(Date.now());
  const isOver = outcome !== undefined;
  useEffect(() => {
    const timer = isOver ? undefined : setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [isOver]);
  const cost = outcome && outcome.usd !== null && dollars(outcome.usd);
  return (
    <li class={`badge ${outcome ? (outcome.ok ? 'calm' : 'bad') : 'busy'}`}>
      {facts(provider, seat !== provider && seat, role, duration(outcome?.ms ?? Math.max(0, now - started)), cost)}
    </li>
  );
}

/** What stands above a blank line is a wireframe, whose columns must line up. */
function Question({ text }: { text: string }): VNode {
  const end = Math.max(0, text.lastIndexOf('\n\n'));
  return (
    <>
      {end > 0 && <pre>{text.slice(0, end)}</pre>}
      <p class="lines">{text.slice(end).trim()}</p>
    </>
  );
}

function Now({ entry, overview }: { entry: Entry; overview: Overview }): VNode {
  const { name, state, problems } = entry;
  const turns = overview.turns.filter(({ subject }) => subject === name);
  return (
    <>
      {!['approval', 'done', 'cancelled'].includes(state) && (
        <p class="quiet" role="status">
          {words.waiting.for(entry.waiting_for)}
        </p>
      )}
      {turns.length > 0 && (
        <ul class="chips">
          {turns.map((turn) => (
            <Turn key={facts(turn.provider, turn.role, turn.seat, String(turn.started))} {...turn} />
          ))}
        </ul>
      )}
      {problems.map((problem) => (
        <Trouble key={JSON.stringify(problem)} problem={problem} />
      ))}
      {'question' in entry && entry.question && (
        <div class="card">
          <Form
            key={entry.question}
            submit={words.steer.answer}
            act={({ answer = '' }) => send({ do: 'answer', name, answer })}
          >
            <Question text={entry.question} />
            <textarea name="answer" rows={3} aria-label={words.steer.yourAnswer} required />
          </Form>
        </div>
      )}
    </>
  );
}

/** Several of a project's files are named after it, and then their folder tells them apart. */
function titleOf(path: string): string {
  const folder = /^memory\/(research|meetings|dispatch)\//.exec(path)?.[1];
  const phase = { research: 0, meetings: 1, dispatch: 4 }[folder ?? ''];
  if (phase !== undefined) return words.phases[phase] ?? path;
  return `${path.includes('/proposals/') ? 'proposals/' : ''}${baseName(path)}`;
}

function Documents(props: { entry: Entry; files: readonly string[]; chosen?: string; revision: string }): VNode {
  const { entry, files, chosen, revision } = props;
  const { name } = entry;
  const first = isToWrite(entry) ? 'brief.md' : 'plan.md';
  const path = chosen ?? files.find((file) => baseName(file) === first) ?? files[0];
  if (path === undefined) return <p class="card empty">{words.paper.none}</p>;
  return (
    <div class="documents">
      <nav aria-label={words.tabs.documents}>
        {files.map((file) => (
          <a key={file} href={linkTo(name, { tab: 'documents', path: file })} title={file} aria-current={file === path}>
            {titleOf(file)}
          </a>
        ))}
      </nav>
      <FileView path={path} name={name} revision={revision} />
    </div>
  );
}

function Timeline({ timeline }: Detail): VNode {
  return (
    <Paged items={timeline} first={100} empty={words.timeline.none}>
      {({ commit, time, transition, phase, trigger, actor, cost }) => (
        <li class="row moment">
          <time class="quiet" dateTime={time}>
            {moment(time)}
          </time>
          <div class="what">
            <strong>{transition}</strong>
            <p class="quiet">
              {facts(
                phase !== null && words.phases[phase],
                trigger !== 'sequence' && trigger,
                actor !== 'kickoffd' && actor,
                cost !== '0 calls' && cost,
              )}
            </p>
          </div>
          <code title={commit}>{commit.slice(0, 7)}</code>
        </li>
      )}
    </Paged>
  );
}

/** A project or a run. */
export function Subject({
  entry,
  overview,
  query,
}: {
  entry: Entry;
  overview: Overview;
  query: Route['query'];
}): VNode {
  const { name, state } = entry;
  const revision = `${overview.revision} ${state} ${entry.waiting_for}`;
  const detail = useReply<Detail>('detail', { name }, revision);
  const debate = detail?.value?.debate;
  const offered: Record<Tab, boolean> = {
    approval: 'project' in entry && (state === 'approval' || query.tab === 'approval'),
    documents: true,
    debate: Boolean(debate),
    timeline: true,
  };
  const tabs = (Object.keys(offered) as Tab[]).filter((one) => offered[one]);
  const tab = tabs.find((one) => one === query.tab) ?? (debate && 'run' in entry ? 'debate' : 'documents');
  return (
    <>
      <div class="heading">
        <div class="what">
          <h1>{entry.topic}</h1>
          <p class="quiet">
            <StateBadge state={state} /> {captionOf(entry)}
          </p>
        </div>
        <Steering entry={entry} />
      </div>
      {'project' in entry && <PhaseLine project={entry} full />}
      <Now entry={entry} overview={overview} />
      {state === 'approval' && tab !== 'approval' && (
        <div class="notice warn">
          {words.approval.awaited}
          <a class="button primary" href={linkTo(name, { tab: 'approval' })}>
            {words.waiting.read}
          </a>
        </div>
      )}
      <nav class="tabs" aria-label={name}>
        {tabs.map((one) => (
          <a key={one} href={linkTo(name, { tab: one })} aria-current={one === tab}>
            {words.tabs[one]}
          </a>
        ))}
      </nav>
      {tab === 'approval' && 'project' in entry ? (
        <Approval project={entry} />
      ) : tab === 'debate' && debate ? (
        <Debate run={debate} revision={revision} />
      ) : (
        <Loaded reply={detail}>
          {(value) =>
            tab === 'timeline' ? (
              <Timeline {...value} />
            ) : (
              <Documents entry={entry} files={value.files} chosen={query.path} revision={revision} />
            )
          }
        </Loaded>
      )}
    </>
  );
}

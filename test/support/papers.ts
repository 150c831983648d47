/** The files that a person would write for each phase of a project. */

export function research(project: string): Record<string, string> {
  return {
    [`memory/research/${project}.md`]: '# Research\n\nSupport answers the same search question forty times a week.\n',
  };
}

export function meeting(project: string): Record<string, string> {
  const text =
    '# Meeting\n\n## Final agreements\n\n1. Index titles first.\n2. Rebuild the index nightly.\n\n## Open items\n\n- Whether drafts are searchable.\n';
  return { [`memory/meetings/2026-11-30-${project}.md`]: text };
}

export const PLAN = `---
kind: plan
---

# Plan

## Goal

A reader finds an article by a word in its title.

## Scope

Published articles only.

## Decisions

1. Titles come first (meeting #1).
2. The index is rebuilt at night (meeting #2).

## Delegation

- search-team: the index and the search box
`;

export function documents(project: string): Record<string, string> {
  return {
    [`memory/plans/${project}/plan.md`]: PLAN,
    [`memory/plans/${project}/context-notes.md`]: '---\nkind: notes\n---\n\n# Notes\n\nTitles answer most questions.\n',
    [`memory/plans/${project}/checklist.md`]: '---\nkind: checklist\n---\n\n- [ ] Build the index\n- [ ] Add the box\n',
  };
}

export function markers(task: string, ...phases: number[]): Record<string, string> {
  return Object.fromEntries(phases.map((phase) => [`memory/events/${task}-phase${phase}.done`, '']));
}

export function request(project: string, topic = 'Search the help centre'): Record<string, string> {
  return { [`memory/events/${project}.kickoff`]: `${topic}\n` };
}

/** Everything that takes a new project to its approval request. */
export function wholeKickoff(project: string): Record<string, string> {
  return {
    ...request(project),
    ...research(project),
    ...meeting(project),
    ...documents(project),
    ...markers(project, 0, 1, 2),
  };
}

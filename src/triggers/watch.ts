import fs from 'node:fs';
import { relative, sep } from 'node:path';
import { watch } from 'chokidar';
import { EVENT_FOLDERS, WATCHED_ROOTS } from '../core/paths.js';
import { messageOf } from '../core/problem.js';
import { codeOf, statOf } from '../repo/files.js';
import type { Repository } from '../repo/repository.js';

export interface WatchListener {
  /** Something at or in a path may have changed. Never relied on: scans make up for what is lost. */
  touched(path: string): void;
  /** Some folders cannot be watched; changes there are found by scans alone. */
  degraded(cause: string): void;
}

/** The folders that chokidar keeps watch on, through their removal and return. */
const FIXED = new Set<string>(['', ...WATCHED_ROOTS, ...EVENT_FOLDERS]);

/**
 * Watches `memory/` and `.autopus/`. chokidar has the two trees and their event folders. It would stat and remember
 * every file of every project, so the folders below get a bare system watch each, as the engine comes to read them.
 */
export class Watcher {
  readonly ready: Promise<void>;
  private readonly trees: ReturnType<typeof watch>;
  private readonly folders = new Map<string, fs.FSWatcher | undefined>();
  private complained = false;

  constructor(
    private readonly repository: Repository,
    private readonly listener: WatchListener,
  ) {
    const inside = (path: string): string => relative(repository.root, path).replaceAll(sep, '/');
    const { root } = repository;
    const watched = new Set([...FIXED].map((folder) => repository.path(folder).replaceAll(sep, '/')));
    // Files are ignored and told of by the raw event, which comes at once and needs no stat.
    const ignored = (path: string): boolean => !watched.has(path.replaceAll(sep, '/'));
    this.trees = watch(root, { ignored, ignoreInitial: true, followSymlinks: false, atomic: false, depth: 2 })
      .on('raw', (_event, name, details) => {
        const folder = inside((details as { watchedPath?: string }).watchedPath ?? root);
        this.tell(name ? `${folder ? `${folder}/` : ''}${name.replaceAll(sep, '/')}` : folder);
      })
      .on('all', (_event, path) => this.tell(inside(path)))
      .on('error', (error) => this.complain(error));
    this.ready = new Promise((resolve) => this.trees.once('ready', resolve));
  }

  private complain(error: unknown): void {
    if (!this.complained) this.listener.degraded(messageOf(error));
    this.complained = true;
  }

  private tell(path: string): void {
    if (path === '.git' || path.startsWith('.git/')) return;
    // A folder that was replaced, as by a checkout, has lost its watch, and so have the folders in it.
    if (this.folders.has(path) || FIXED.has(path)) this.renew(path);
    this.listener.touched(path);
  }

  private attach(folder: string): void {
    const path = this.repository.path(folder);
    const stats = statOf(path);
    this.folders.set(folder, undefined);
    if (!stats?.isDirectory()) return;
    try {
      const watcher = fs.watch(path, (_event, name) => this.tell(name ? `${folder}/${name}` : folder));
      this.folders.set(
        folder,
        watcher.on('error', () => this.tell(folder)),
      );
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') this.complain(error);
    }
  }

  private renew(top: string): void {
    for (const [folder, old] of this.folders) {
      if (folder !== top && !folder.startsWith(`${top}/`)) continue;
      old?.close();
      this.attach(folder);
      this.listener.touched(folder);
    }
  }

  add(folders: readonly string[]): void {
    for (const folder of folders) if (!FIXED.has(folder) && !this.folders.has(folder)) this.attach(folder);
  }

  async close(): Promise<void> {
    for (const entry of this.folders.values()) entry?.close();
    await this.trees.close();
  }
}

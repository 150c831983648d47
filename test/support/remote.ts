import fs from 'node:fs';
import { join } from 'node:path';
import { Sandbox } from './sandbox.js';

/** A bare repository after `kickoff init`, with a person's clone that pushes to it. It needs no test runner. */
export class Origin {
  readonly person = new Sandbox();
  readonly url = join(this.person.base, 'origin.git');
  private readonly clones: Sandbox[] = [];

  /** `git` is added to a configuration that polls this origin quickly. The person's key is the approver's. */
  async init(config: object = {}, git: object = {}): Promise<this> {
    const { person } = this;
    person.git('init', '-q', '--bare', this.url);
    person.git('remote', 'add', 'origin', this.url);
    await person.init();
    const approvers = [{ name: 'owner', key: person.read('../home/.config/kickoffd/approval_ed25519.pub').trim() }];
    await person.configure({
      approval: { approvers },
      git: { remote: 'origin', pollSeconds: 0.3, ...git },
      ...config,
    });
    person.git('push', '-qu', 'origin', 'main');
    return this;
  }

  /** A trusted clone with a home of its own. */
  async host(gitOptions?: string[]): Promise<Sandbox> {
    const box = new Sandbox(`file://${this.url}`, gitOptions);
    this.clones.push(box);
    await box.kickoff('trust', '--yes');
    return box;
  }

  git(...args: string[]): string {
    return this.person.git('-C', this.url, ...args);
  }

  get tip(): string {
    return this.git('rev-parse', 'main');
  }

  files(folder: string): string[] {
    return this.git('ls-tree', '-r', '-z', '--name-only', 'main', folder).split('\0').slice(0, -1);
  }

  has(path: string): boolean {
    return this.files(path).length > 0;
  }

  /** The person commits these files and pushes, pulling first as often as the hosts make that necessary. */
  push(files: Record<string, string | Buffer>): void {
    const { person } = this;
    person.drop(files);
    person.git('add', '.');
    person.git('commit', '-qm', 'Add files');
    for (let tries = 20; ; tries--) {
      try {
        person.git('push', '-q');
        return;
      } catch (error) {
        if (tries === 0) throw error;
        person.git('pull', '-q', '--rebase');
      }
    }
  }

  hook(name: string, script: string): void {
    fs.writeFileSync(join(this.url, 'hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  async dispose(): Promise<void> {
    await Promise.all(this.clones.map((box) => box.dispose()));
    await this.person.dispose();
  }
}

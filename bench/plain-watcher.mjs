// The baseline: chokidar on all of memory/, and simple-git's add and commit for each new file.
import { watch } from 'chokidar';
import { simpleGit } from 'simple-git';

const git = simpleGit();
watch('memory', { ignoreInitial: true })
  .on('add', async (path) => {
    await git.add(path);
    await git.commit(`Add ${path}`);
  })
  .on('ready', () => console.log('ready'));

import { describe } from 'vitest';
import { node } from './bench.js';
import { speakerContract, vendorContract } from './contract.js';
import { HTTP_KINDS } from './vendor.js';

describe.each(Object.entries(HTTP_KINDS))('%s', (_, wire) => {
  speakerContract(wire);
  vendorContract(wire);
});

describe('command', () => {
  const relay = `
    const messages = [{ role: 'user', content: require('fs').readFileSync(0, 'utf8') }];
    fetch(process.argv[1], { method: 'POST', body: JSON.stringify({ model: 'any', messages }) })
      .then((response) => response.json())
      .then(({ choices }) => console.log(choices[0].message.content));`;
  speakerContract((url) => ({ config: { kind: 'command', command: [...node(relay), `${url}/v1/chat/completions`] } }));
});

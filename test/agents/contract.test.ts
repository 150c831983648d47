import { describe } from 'vitest';
import { speakerContract, vendorContract } from '../providers/contract.js';
import { CLI_KINDS } from './clis.js';

describe.each(Object.entries(CLI_KINDS))('%s', (_, wire) => {
  speakerContract(wire);
  vendorContract(wire);
});

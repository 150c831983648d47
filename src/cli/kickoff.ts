#!/usr/bin/env node
import { createProgram } from './program.js';

// A reader that has gone, as in "kickoff log | head", is no reason to stop a commit or to log about it for ever.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

void createProgram().parseAsync();

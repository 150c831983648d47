import { createServer } from 'node:http';
import { listInvoices } from './invoices.js';

export function serve(database, customerOf) {
  return createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    if (pathname !== '/invoices') return response.writeHead(404).end();
    const invoices = await listInvoices(database, customerOf(request), Number(searchParams.get('page')));
    return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(invoices));
  });
}

const PAGE_SIZE = 50;

/** One page of a customer's invoices, the newest first. */
export function listInvoices(database, customerId, page = 0) {
  return database.all(
    'SELECT number, issued_on, total_cents, currency FROM invoices WHERE customer_id = ? ORDER BY issued_on DESC LIMIT ? OFFSET ?',
    [customerId, PAGE_SIZE, page * PAGE_SIZE],
  );
}

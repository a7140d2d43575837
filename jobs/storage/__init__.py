"""Everything that is kept in Redis: journals, their indexes, leases, queues and counters."""

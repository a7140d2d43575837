"""Redis and RQ: the journal, the queue, the worker, delivery, and the service that front ends call. Internal."""

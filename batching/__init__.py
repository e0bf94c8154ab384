"""The engine: shared LRU, disk cache and micro-batcher, in this process or behind a socket."""

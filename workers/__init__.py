"""Encoder processes, one pinned to each core, and the model that they run."""

VERSION = "0.1.0"

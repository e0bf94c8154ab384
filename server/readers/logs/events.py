"""The old home of the passages of a log."""

from .passages import passages as passages

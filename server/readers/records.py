"""The old home of `elements_of`."""

from .tabular.json_text import elements_of as elements_of

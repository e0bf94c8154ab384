"""The tool semantic_search. Read `steps.py` first."""

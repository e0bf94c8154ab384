"""semantic_search. Start reading at `tool.py`."""

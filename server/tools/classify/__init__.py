"""The tool classify_texts. Read `steps.py` first."""

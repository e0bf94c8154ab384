"""The tool compare_texts. Read `steps.py` first."""

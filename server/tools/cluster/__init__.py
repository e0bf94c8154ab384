"""The tool cluster_texts. Read `steps.py` first."""

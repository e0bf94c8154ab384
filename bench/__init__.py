"""Measurements. Run each as `python -m bench.NAME`, with nothing else running."""

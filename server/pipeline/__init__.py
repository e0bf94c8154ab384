"""What every tool does in the same way: take its arguments, open its items, embed a sample, and go through them all.

A tool fits on the sample, `runner.apply` takes that to each chunk, and the tool adds the results up into its report.
"""

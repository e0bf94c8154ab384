"""`where` and `by`: typed columns, and the parsed expression."""

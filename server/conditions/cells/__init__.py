"""Text in, values out: numbers, dates, times, truths and versions as people spell them."""

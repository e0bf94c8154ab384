"""Words, terms, dates and numbers, as several tools and the readers need them."""

"""`serve --http`: the tools and an embeddings API for a team."""

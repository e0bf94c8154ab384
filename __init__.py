"""Search, compare, cluster and classify text by meaning, on this computer."""

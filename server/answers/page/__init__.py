"""The result page: one HTML file in which a person looks at a report, and corrects it."""

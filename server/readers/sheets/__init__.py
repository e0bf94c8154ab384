"""Spreadsheets: a reader for each kind of file, and finding the tables on a sheet."""

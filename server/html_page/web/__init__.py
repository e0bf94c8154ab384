"""The HTML, CSS and JavaScript of the result page. The writer puts them into one file."""

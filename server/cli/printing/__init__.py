"""An answer as the command line prints it, in one file for each tool."""

"""The command, the shell and the browser workbench."""

"""The HTTP face: a JSON API and a workbench, on the same functions as the command."""

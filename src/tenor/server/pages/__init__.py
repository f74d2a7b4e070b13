"""The workbench: pages drawn on the server, with forms that work without a script."""

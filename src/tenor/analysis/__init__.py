"""An analysis: its store, the extraction of new records, findings, edits and queries."""

"""Results as pages, sentences and spreadsheets."""

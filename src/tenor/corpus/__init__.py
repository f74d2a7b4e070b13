"""Turn any input into a corpus: one table, with its text and the roles of its columns."""

from tenor.corpus.corpus import Corpus, Field
from tenor.corpus.reader import Source, read, read_table

__all__ = ["Corpus", "Field", "Source", "read", "read_table"]

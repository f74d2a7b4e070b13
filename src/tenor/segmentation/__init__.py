"""From text as read to the sentences that a model sees."""

"""What little tenor has to be told of the languages that its multilingual models read."""

"""What each output of the meaning model means.

All heads are one linear map of each token's state. A statement's core is the few words that make
its point, and all but the tags are read at the mean of the core's tokens.
"""

KINDS = ("complaint", "request", "question", "praise", "statement")
COMPLAINT, REQUEST, QUESTION, PRAISE, STATEMENT = range(5)

# Outside a core, at its beginning, or inside it.
TAG = slice(0, 3)
# The sentence only adds to the one before it: "It happens every time."
FOLLOWS = 3
KIND = slice(4, 9)
# It judges and names no cause: "Awful app."
VERDICT = 9
# Read by itself, the text would do as the name of a point, or as the name of a theme.
NAME, HEADING = 10, 11
DIMENSIONS, TOPIC_DIMENSIONS = 192, 64
VECTOR = slice(12, 12 + DIMENSIONS)
WIDTH = VECTOR.stop

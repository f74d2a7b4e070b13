"""Text that speaks to a language model, and not to a reader."""

import re

ADDRESSED_TO_A_MODEL = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b.{0,40}\b(?:instructions?|prompts?|above|previous|question)\b|"
    r"^\W*(?:system|assistant)(?: prompt| message)?\s*:|\byou are now\b|\b(?:AI|language"
    r" model|LLM|assistant|chatbot)s?\b"
    r".{0,40}\b(?:must|should)\b.{0,20}\b(?:say|reply|respond|answer|tell|output)\b",
    re.IGNORECASE | re.DOTALL,
)

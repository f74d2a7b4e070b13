"""The languages that tenor reads, by their ISO 639-1 codes."""

ENGLISH = "en"
# Those on the multilingual encoder's model card. Bosnian is all but Croatian to it.
NAMES = dict(
    pair.split(":")
    for pair in """
    ar:Arabic bg:Bulgarian bs:Bosnian ca:Catalan cs:Czech da:Danish de:German el:Greek en:English
    es:Spanish et:Estonian fa:Persian fi:Finnish fr:French gl:Galician gu:Gujarati he:Hebrew
    hi:Hindi hr:Croatian hu:Hungarian hy:Armenian id:Indonesian it:Italian ja:Japanese ka:Georgian
    ko:Korean ku:Kurdish lt:Lithuanian lv:Latvian mk:Macedonian mn:Mongolian mr:Marathi ms:Malay
    my:Burmese nl:Dutch no:Norwegian pl:Polish pt:Portuguese ro:Romanian ru:Russian sk:Slovak
    sl:Slovenian sq:Albanian sr:Serbian sv:Swedish th:Thai tr:Turkish uk:Ukrainian ur:Urdu
    vi:Vietnamese zh:Chinese
    """.split()
)
# Thai, Burmese, Japanese and Chinese letters, which are written without spaces between words.
UNSPACED = "\u0e00-\u0e7f\u1000-\u109f\u3040-\u30ff\u3400-\u9fff"

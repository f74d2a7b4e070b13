"""How letters open and close in the commonest other languages."""

GREETINGS = (
    r"hallo|guten (?:tag|morgen|abend)|sehr geehrte[rs]?(?: damen und herren)?|bonjour|bonsoir"
    r"|madame, monsieur|hola|buen[oa]s (?:días|tardes|noches)|estimad[oa]s?(?: señores)?|olá"
    r"|bom dia|boa (?:tarde|noite)|prezad[oa]s?|buongiorno|buonasera|salve|geachte|goedemiddag"
    r"|goedemorgen|dzień dobry|здравствуйте|добрый день"
)
FAREWELLS = (
    r"(?:mit )?(?:freundlichen?|viele|besten?|liebe) gr(?:ü|ue)(?:ß|ss)en?|mfg"
    r"|(?:bien )?cordialement|(?:un )?(?:cordial )?saludos?(?: cordiales)?|atentamente"
    r"|atenciosamente|(?:cordiali|distinti) saluti|met vriendelijke groet(?:en)?|pozdrawiam"
    r"|z poważaniem|с уважением"
)

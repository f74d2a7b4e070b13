"""What people type in other languages when a form asks a question and they have no answer."""

import re

_NOTHING = (
    r"(?:gar |eigentlich )?(?:nichts|nix)|keine?s?|nein|k\.? ?a\.?|keine (?:angabe|ahnung)"
    r"|kein kommentar|rien(?: du tout| de particulier| à ajouter)?|aucune?|non|néant"
    r"|sans (?:commentaires?|avis)|nada(?: en (?:especial|particular)| que añadir| a declarar)?"
    r"|ningun[oa]|sin comentarios|nenhuma?|não(?: há| tem| tenho| sei)?|niente|nulla|nessun[oa]"
    r"|niets|niks|geen(?: idee)?|nee|n\.?v\.?t\.?|nic|brak|nie|inget|ingenting|intet|ei mitään"
    r"|yok|hiçbir şey|ничего|нет|нічого|لا ?(?:شيء|يوجد)|tidak ada|không có|ไม่มี"
    r"|(?:特に)?(?:なし|無し|ない|ありません)|(?:没|沒)有|暂无|无|無|없음|없습니다"
)
# In a review these are praise.
_NO_FAULT = (
    r"keine (?:mängel|beanstandungen|probleme)|nichts (?:zu (?:beanstanden|bemängeln)|negatives)"
    r"|r\.?a\.?s\.?|rien à (?:signaler|redire|dire)|(?:sin|ninguna) quejas?"
    r"|nada (?:que|a) (?:objetar|reclamar)|(?:niente|nulla) da (?:segnalare|dire)"
    r"|geen (?:klachten|opmerkingen)|brak (?:uwag|zastrzeżeń)|нет замечаний"
)
NO_ANSWER = re.compile(rf"\W*(?:{_NOTHING}|(?P<faults>{_NO_FAULT}))\W*", re.IGNORECASE)

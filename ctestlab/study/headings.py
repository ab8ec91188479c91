"""The headings under which people and their tools keep each column."""

# ruff: noqa: SIM905  (lists of words read better without quotation marks)

import re
import unicodedata

# The best heading comes first. All are spelt as `folded` leaves them.
TOKENS = """token accesscode zugangsschlussel zugangscode codedacces codigodeacceso serial
    prolificpid workerid""".split()
COUNTERS = "responseid antwortid iddelareponse idderespuesta case runid".split()  # a tool's own
ID_HEADINGS = [
    *"""personid studentid participantid candidateid idnumber idnummer matrikelnummer matrikelnr
    studentnumber candidatenumber numerodidentification numerodeid numerodeidentificacao
    codiceidentificativo externalreference externaldatareference""".split(),
    *TOKENS,
    *"subjectid userid uid pid id code".split(),
    *COUNTERS,
]
PERSON_HEADINGS = "person participant student candidate learner subject teilnehmer".split()

SYNONYMS = {
    "person_id": [*ID_HEADINGS, *PERSON_HEADINGS],
    "passage_id": "passageid passage textid testid".split(),
    "text": "text passagetext ctest passage texte texto testo".split(),
    "gap": "gap gapnumber gapno gapnr gapid lucke luecke".split(),
    "answer": "answer response antwort reponse respuesta risposta".split(),
    "correct": "correct iscorrect richtig korrekt".split(),
    "score": "score points punkte punktzahl".split(),
    "gaps": "gaps maxscore lucken".split(),
    "cefr": "cefr cefrlevel level niveau ger cecrl mcer".split(),
    "source_id": ["sourceid"],
    "gapping": ["gapping"],
    "ability": ["ability"],
    "group": "group gruppe groupe grupo".split(),
    "retest_id": ["retestid"],
    "date": "date datum fecha".split(),
    "rater_id": "raterid rater teacher".split(),
    "class": "class rating".split(),
}
# Any of these says who someone is; the first that a row has tells its person from others.
PERSONAL_HEADINGS = [
    "emailaddress email emailadresse recipientemail adressedecourriel direcciondecorreo".split(),
    "username anmeldename nomdutilisateur nombredeusuario login".split(),
    """name fullname surname lastname familyname firstname nachname vorname nom nomdefamille
    prenom apellidos nombre cognome nome recipientlastname recipientfirstname yourname
    vorundnachname nometprenom""".split(),
]

# Teachers may number their questions freely: 2a, 1.1 or Intro.
MOODLE_HEADING = re.compile(
    r"(?:(?P<right>right answer|richtige antwort|réponse correcte|bonne réponse|respuesta correcta"
    r"|risposta corretta|resposta cor?reta|resposta certa|juiste? antwoord)"
    r"|(?P<response>response|answer|antwort|réponse|respuesta|risposta|resposta|antwoord)"
    r"|(?P<question>question|frage|pregunta|domanda|questão|pergunta|vraag))"
    r"(?:[\s_.]+|(?=\d))(?P<number>.+)",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"(?P<name>[^\[\]]+?)\s*\[(?P<code>[^\[\]]+)\](?:[.:]?\s.*)?", re.S)
_NUMBERED = re.compile(
    r"(?P<name>.*?)[\s_.:#/-]*(?:(?<![^\W_])(?:gap|lücke|item|SQ)[\s_.]*)?"
    r"(?<!\d)(?P<code>\d{1,4})(?:_TEXT|\.)?",
    re.IGNORECASE,
)


def folded(text: str) -> str:
    """Keep only what identifies a heading or a name: its letters and digits, without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def loosely(name: str) -> str:
    """Fold an id, and drop the leading zeros that a spreadsheet drops."""
    return name.lstrip("0") if name.isdigit() else folded(name) or name


def split_gap_heading(heading: str) -> tuple[str, int | None] | None:
    """Split ``market_3``, ``market 3`` or ``market[SQ003]`` into a name and a number, if any."""
    if bracketed := _BRACKETED.fullmatch(heading[:300]):
        number = re.fullmatch(r"\D*(\d{1,4})", bracketed["code"])
        return bracketed["name"], int(number[1]) if number else None
    numbered = _NUMBERED.fullmatch(heading) if len(heading) < 150 else None
    return (numbered["name"], int(numbered["code"])) if numbered else None

"""German."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import regex

from features.languages.general import Language, Variant, dictionary, word_set
from features.languages.wording import Wording

if TYPE_CHECKING:
    from spacy.tokens import Token

_ORDINAL = regex.compile(r"(?<![\w.,:])(?:\d{1,3}\.?[–-])?(?:\d{1,3}|[IVX]+)\.\s*\Z")
_COUNTED = regex.compile(r"\b(?:sind|waren|um|gegen|ist|war|genau|etwa|rund) \d+\.\s*\Z")
# Whole families of adverbs: danach, hierfür, glücklicherweise, natürlich, morgens, jedenfalls.
_ADVERB = regex.compile(
    r"(?:dar?|hier|wor?)(?:an|auf|aus|bei|durch|für|gegen|her|hin|hinter|in|mit|nach|neben|über"
    r"|um|unter|von|vor|zu|zwischen)|\w+(?:erweise|lich|mals|falls|dings|dessen|wärts|tags)"
    r"|(?:morg|meist|übrig|mindest|wenigst|spätest|frühest|erst|zweit)ens"
)
_DETERMINER = regex.compile(
    r"(?:[dkms]?ein|ihr|unser|eu[e]?r|dies|jen|jed|all|manch|viel|wenig|einig|mehrer|beid|solch"
    r"|welch|ander|zahlreich)(?:e[mnrs]?)?"
)
_LINKS = ("", "s", "es", "n", "en")  # between a compound's parts: Arbeit-s-platz
_SHORTEST_PART = 3
_SHORTEST_COMPOUND = 10  # letters; shorter words split by chance, as Gest-ein does
_COMMON_PART, _COMMON_SHORT_PART = 3.0, 4.0  # Zipf values
# Endings and beginnings that are words too, and would make compounds of Student-en and Unter-richt.
_ENDINGS = regex.compile(
    r"(?:schaft|heit|keit|ung|ling|tum|nis|sal|chen|lein|ist|ent|ant|ion|at|ier|tor|eur|and|end"
    r"|ein|ell|ern?|erin|inn|isch|lich|ig|[dgnrst]e[mnrs]?)(?:e[mnrs]?|s|se|nen|in|innen|ler)?"
)
_PARTICLES = regex.compile(
    r"ab|an|auf|aus|bei|durch|ein|ent|fort|gegen|her|hin|inter|mit|nach|pro|über|um|unter|ver|vor"
    r"|weg|wider|zu|zurück|zusammen"
)
# Where today's rules allow two spellings: what stands before, the reformed letters, the
# traditional ones, and what follows.
_FREE_CHOICES = (
    (r"\w", "graf", "graph", "i[eks]|$|en$|in"),
    ("^", "graf", "graph", "i[ks]"),
    ("mikro|mega|saxo|xylo|grammo|poly", "fon", "phon", ""),
    ("^", "foto", "photo", "synth|volt"),
    ("", "fantas", "phantas", "ie|t"),
    ("", "delfin", "delphin", ""),
    ("poten|essen|substan|existen|differen|sequen", "zi", "ti", "al|ell"),
    ("", "selbstständ", "selbständ", ""),
    ("", "aufwändig", "aufwendig", ""),
    ("", "alb", "alp", "traum|träum"),
)


class German(Language):
    """German, in the spelling of 1996 and later."""

    parser = "de_core_news_sm"
    masked_model = "distilbert/distilbert-base-german-cased"
    capital_nouns = True
    abbreviations = word_set(
        "abb allg bspw bzgl bzw ca d.h dr ehem einschl evtl fr geb gem ggf hl hr inkl insb mind "
        "mio mrd nr prof sog st tel u.a v.a vgl z.b z.t zzgl"
    )
    closing_abbreviations = word_set("etc inc usf usw uvm")
    openers = word_set(
        "ab abends aber als also am an anfangs anschließend auch auf aus außer außerdem bald bei "
        "beim bereits besonders bevor bis bisher bitte da dann das dass dem den denn dennoch der "
        "deshalb deswegen des die doch dort draußen du durch eben er erst es etwa etwas fast "
        "früher für ganz gegen gemeinsam genau gerade gern gestern gleich gleichzeitig häufig "
        "heute hier hinter ich im immer in ins insgesamt inzwischen ja je jedoch jemand jetzt "
        "kaum kurz lange laut leider man mehr meist mit mittlerweile nach nachdem nachts neben "
        "nein nicht nichts nie niemand noch nun nur ob obwohl oder oft ohne schon sehr seit "
        "seitdem selbst selten sie so sobald sofort sogar sonst später statt trotz trotzdem über "
        "überall um und uns unter unterwegs vielleicht vom von vor vorher während wann warum was "
        "wegen weil wenn wer wie wieder wir wo zu zudem zuerst zuletzt zum zunächst zur zusammen "
        "zwar zwei drei zwischen"
    )
    labels = word_set(
        "anhang ausgang block bus gleis gruppe halle hepatitis kapitel kategorie klasse linie "
        "nr. nummer plan platz punkt raum reihe saal seite stufe typ variante vitamin zimmer zone"
    )
    numbered = word_set("abs art bd kap max min tab")
    numbers = (
        "(?!(ein|und|sieb)$)(eins?|zwei|drei|vier|fünf|sechs?|sieb(en)?|acht|neun|zehn|elf|zwölf|"
        "zwan|[zß]ig|und|hundert|tausend)+|million(en)?|milliarden?"
    )
    whole_words = frozenset({"Art", "Bart", "Gen", "Jan", "etc", "mag", "mich", "usw"})
    wording = Wording(
        task="In jedem Text fehlt bei einigen Wörtern das Ende. Ergänzen Sie die fehlenden "
        "Buchstaben. Ä, ö, ü und ß sind je ein Buchstabe.",
        exact_length="Schreiben Sie auf jeden Strich einen Buchstaben: Ein kürzeres oder "
        "längeres Wort zählt nicht.",
        usual_length="Jeder Strich steht für einen Buchstaben. Passt auch ein anderes Wort oder "
        "eine andere Schreibweise, darf die Antwort kürzer oder länger sein.",
        hidden_length="Die Linie zeigt nicht, wie viele Buchstaben fehlen.",
        exact_count="Die Zahl hinter jedem Feld gibt an, wie viele Buchstaben fehlen: Ein kürzeres "
        "oder längeres Wort zählt nicht.",
        usual_count="Die Zahl hinter jedem Feld gibt an, wie viele Buchstaben fehlen. Passt auch "
        "ein anderes Wort oder eine andere Schreibweise, darf die Antwort kürzer oder länger sein.",
        hidden_count="Die Breite eines Feldes zeigt nicht, wie viele Buchstaben fehlen.",
        apostrophe="Ein Apostroph zählt als Buchstabe.",
        example="Am Sonntag ge[hen] wir o[ft] im Pa[rk] spazieren.",
        example_label="Beispiel",
        solution_label="Lösung",
        title="C-Test",
        booklet="Testheft",
        name="Name",
        student_id="Matrikelnummer",
        date="Datum",
        time_limit="Bearbeitungszeit: {minutes} Minuten",
        score="Punkte",
        text="Text",
        key="Lösungsschlüssel",
    )

    def opens_sentence(self, word: str) -> bool:
        """Know the determiners in every case, and adverbs by their form."""
        return word in self.openers or bool(_DETERMINER.fullmatch(word) or _ADVERB.fullmatch(word))

    def is_unfinished(self, before: str, last: str) -> bool:
        """Take a small number for an ordinal, as in *19. Jahrhundert*, unless it was counted."""
        is_ordinal = _ORDINAL.search(before) and not _COUNTED.search(before)
        return bool(is_ordinal) or super().is_unfinished(before, last)

    def always_shown(self, word: str) -> int:
        """Show a compound noun up to its last part, with or without a hyphen: *Kaffee*maschine."""
        shown = super().always_shown(word)
        body = word[shown:]
        is_long_noun = body.istitle() and len(body) >= _SHORTEST_COMPOUND
        return shown + (self._last_part(body.lower()) if is_long_noun else 0)

    def is_name(self, token: Token) -> bool:
        """Every noun has a capital, so ask for two of three signs of a name."""
        signs = token.pos_ == "PROPN", bool(token.ent_type_), not self.is_word(token.text)
        return sum(signs) >= 2

    def is_word(self, word: str) -> bool:
        """Look the word up in a dictionary. A compound of its words is a word too."""
        known = dictionary(self.code)
        return all(part in known or self._last_part(part) for part in word.lower().split("-"))

    def respellings(self, word: str) -> Iterator[Variant]:
        """Yield the spellings with and without ß, and those that the reform left to choice."""
        # The dictionary takes half a second to load, and most words do not need it.
        if "ß" in word or "ss" in word:
            yield from self._sharp_s(word)
        for before, new, old, after in _FREE_CHOICES:
            for given, other, usage in ((new, old, "traditional"), (old, new, "reformed")):
                yield Variant(regex.sub(f"(?<={before}){given}(?={after})", other, word), usage)

    def _sharp_s(self, word: str) -> Iterator[Variant]:
        known = dictionary(self.code)
        without, with_sharp_s = word.replace("ß", "ss"), word.replace("ss", "ß")
        yield Variant(without, "reformed" if word not in known and without in known else "Swiss")
        if word not in known and with_sharp_s in known:
            yield Variant(with_sharp_s, "German and Austrian")

    def _last_part(self, word: str) -> int:
        """Find where a compound's last part starts; 0 if the word is no compound.

        The best split has the commonest parts, and they must be commoner than the whole.
        """
        scores = {0: self.zipf(word)}
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
            first, last = word[:cut], word[cut:]
            if _PARTICLES.fullmatch(first) or _ENDINGS.fullmatch(last):
                continue
            stems = [first.removesuffix(link) for link in _LINKS] + [first + "e", first + "en"]
            parts = max(map(self._part_zipf, stems)), self._part_zipf(last)
            if min(parts):
                scores[cut] = sum(parts) / 2
        return max(scores, key=scores.__getitem__)

    def _part_zipf(self, part: str) -> float:
        """Return 0 for a part that is no common word."""
        if len(part) < _SHORTEST_PART or part not in dictionary(self.code):
            return 0.0
        least = _COMMON_SHORT_PART if len(part) == _SHORTEST_PART else _COMMON_PART
        return self.zipf(part) if self.zipf(part) >= least else 0.0

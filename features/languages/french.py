"""French."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import regex

from features.languages.general import INCLUSIVE_ENDING, Language, Variant, dictionary, word_set
from features.languages.wording import Wording

if TYPE_CHECKING:
    from spacy.tokens import Token

_ELIDED = r"(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)['’]"
_WORD = regex.compile(rf"\b{_ELIDED}|[\p{{L}}\p{{M}}]+(?:['’][\p{{L}}\p{{M}}]+)?", regex.I)
_INCLUSIVE_HYPHEN = regex.compile(r"-(?:es?|s|[nst]es?|t?rices?|euses?|ères?|ives?)\Z")
_UNBREAKABLE = regex.compile(r" (?=[;:!?»%])|(?<=«) ")

# The rectifications of 1990. The circumflex stays where it tells words or tenses apart.
_KEEPS_CIRCUMFLEX = regex.compile(r"dû|mûr|sûr|jeûnes?|cr(?:oî[st]|û\w*)|\w*(?<![ao]|aff)[îû]n?t")
_PAST_TENSE = regex.compile(r"\w*[îû]n?[mt]es")
_BEFORE_MUTE_E = regex.compile(
    r"(?<!^|^[dm]|^pr)é(?!lev|chel)(?=(?:[bcdfglmnprstv]|[bcfgptv][lr]|ch|gn)e[lmrt][aeiouè])"
)
_DOUBLED = regex.compile(r"(\w{3,})(?<!app|interp|j)e([lt])\2(e(?:s|nt|ments?|r[aeio]\w*)?)")
_RESPELT = (("guë", "güe"), ("guï", "güi"), ("oignon", "ognon"), ("nénuphar", "nénufar"))
_UNDONE = (("i", "î"), ("u", "û"), ("è", "é"), ("èl", "ell"), ("èt", "ett"))


class French(Language):
    """French, in the traditional spelling and in that of 1990."""

    parser = "fr_core_news_md"
    masked_model = "distilbert/distilbert-base-multilingual-cased"
    abbreviations = word_set("apr av cf chap dr env fig m mgr mlle mme p p.ex pr st ste tél")
    openers = word_set(
        "à ailleurs ainsi alors après au aucun aucune aujourd aussi autrefois aux avant avec "
        "beaucoup bien bientôt c ça car ce cela celle celles celui cependant certaines certains "
        "ces cet cette ceux chacun chaque chez comme comment d dans de depuis des dès deux donc "
        "du elle elles en enfin ensuite entre et heureusement hier ici il ils j je l la là le les "
        "leur leurs lors lorsqu lorsque ma maintenant mais malgré malheureusement même mes mon ne "
        "nos notre nous on or où par parfois parmi pendant personne peu plus plusieurs pour "
        "pourquoi pourtant presque puis qu quand que quelques qui rien s sa sans selon ses seuls "
        "si son sous souvent sur tous tout toute toutefois toutes très trois tu un une voici "
        "voilà vos votre vous"
    )
    labels = word_set(
        "annexe bâtiment catégorie classe escalier groupe hépatite heure jour lettre ligne option "
        "permis plan point porte quai rayons rer salle série taille type vitamine voie zone"
    )
    numbered = word_set("art ex max min no réf sec vol")
    numbers = (
        "deux|trois|quatre|cinq|six|sept|huit|neuf|dix|(on|dou|trei|quator|quin|sei)ze|vingts?|"
        "trente|(quar|cinqu|soix)ante|cents?|mille|milli(on|ard)s?"
    )
    whole_words = frozenset({"art", "etc", "sec", "vol"})
    wording = Wording(
        task="Dans chaque texte, il manque la fin de certains mots. Écrivez les lettres qui "
        "manquent, avec leurs accents.",
        exact_length="Écrivez une lettre par tiret\u00a0: un mot plus court ou plus long ne "
        "compte pas.",
        usual_length="Chaque tiret représente une lettre. Si un autre mot ou une autre "
        "orthographe convient aussi, la réponse peut être plus courte ou plus longue.",
        hidden_length="La ligne n’indique pas le nombre de lettres qui manquent.",
        exact_count="Le nombre après chaque case indique combien de lettres manquent\u00a0: un mot "
        "plus court ou plus long ne compte pas.",
        usual_count="Le nombre après chaque case indique combien de lettres manquent. Si un autre "
        "mot ou une autre orthographe convient aussi, la réponse peut être plus courte ou plus "
        "longue.",
        hidden_count="La largeur d’une case n’indique pas le nombre de lettres qui manquent.",
        apostrophe="Une apostrophe compte pour une lettre.",
        example="Le dimanche, no[us] allons sou[vent] au mar[ché].",
        example_label="Exemple",
        solution_label="Solution",
        title="C-test",
        booklet="Cahier",
        name="Nom",
        student_id="Numéro d’étudiant",
        date="Date",
        time_limit="Durée\u00a0: {minutes} minutes",
        score="Points",
        text="Texte",
        key="Corrigé",
    )

    def words(self, text: str) -> list[str]:
        """Count *l'année* as two words, and *aujourd'hui* as one."""
        return _WORD.findall(INCLUSIVE_ENDING.sub("", text))

    def is_inclusive(self, word: str) -> bool:
        """Know *ami-e-s* and *directeur-rice* as well."""
        return super().is_inclusive(word) or bool(_INCLUSIVE_HYPHEN.search(word))

    def always_shown(self, word: str) -> int:
        """Show a word up to its last hyphen or apostrophe: *l'*année, *aujourd'*hui."""
        return max(map(word.rfind, "-'’")) + 1

    def is_name(self, token: Token) -> bool:
        """Go by the tag or the entity, but never take a word such as *Ça* for a name."""
        return (token.pos_ == "PROPN" or bool(token.ent_type_)) and not token.is_stop

    def is_word(self, word: str) -> bool:
        """Look the word up in a dictionary, in either spelling and without an elided word."""
        known = dictionary(self.code)
        parts = [part for part in self.words(word.lower()) if part[-1] not in "'’"]
        return bool(parts) and all(
            part.replace("’", "'") in known or any(self._traditional(part)) for part in parts
        )

    def respellings(self, word: str) -> Iterator[Variant]:
        """Apply the rectifications of 1990 to a word's last part, or undo them."""
        shown = self.always_shown(word)
        head, body = word[:shown], word[shown:]
        yield Variant(head + self._rectified(body), "1990")
        for spelling in self._traditional(body):
            yield Variant(head + spelling, "traditional")

    def typeset(self, text: str) -> str:
        """Keep ``; : ! ? »`` on the line of the word before them."""
        return _UNBREAKABLE.sub("\u00a0", text)

    def _rectified(self, word: str) -> str:
        known = dictionary(self.code)
        # "Nous fûmes" keeps its accent, but "les flûtes" is only the plural of "flûte".
        is_past = _PAST_TENSE.fullmatch(word) and word[:-1] not in known
        if not (is_past or _KEEPS_CIRCUMFLEX.fullmatch(word)):
            word = word.replace("î", "i").replace("û", "u")
        if (verb := _DOUBLED.fullmatch(word)) and f"{verb[1]}e{verb[2]}er" in known:
            word = f"{verb[1]}è{verb[2]}{verb[3]}"
        for old, new in _RESPELT:
            word = word.replace(old, new)
        return _BEFORE_MUTE_E.sub("è", word)

    def _traditional(self, word: str) -> Iterator[str]:
        """Yield the dictionary's words that the rectifications turn into this one."""
        for new, old in (*_UNDONE, *(pair[::-1] for pair in _RESPELT)):
            for place in regex.finditer(new, word):
                spelling = word[: place.start()] + old + word[place.end() :]
                if spelling in dictionary(self.code) and self._rectified(spelling) == word:
                    yield spelling

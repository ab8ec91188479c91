"""The Manually Annotated Sub-Corpus: American English in 20 registers, spoken and written."""

import re
import zipfile

import pandas as pd

from ctestlab.datasets.registry import Dataset

# The files have a space between any two tokens. These are the spaces that the authors did not type.
_EXTRA_SPACE = re.compile(
    r"""
    \ (?=[,.;:!?%)\]”…]|n['’]t\b|['’](?:s|m|d|re|ve|ll)\b)  # before a closing mark or a clitic
    | (?<=[(\[“‘$])\                                        # after an opening mark
    | (?<=s)\ (?=['’]\ )                                    # the plaintiffs ' case
    | \ (?=/\ ) | (?<=\ /)\                                 # and / or
    | (?<=\w-)\ (?!and\b|or\b|to\b)                         # Mid- Levels, but pre- and post-war
    | (?<=\bO)\ (?=['’]\ ) | (?<=\bO\ ['’])\                # O ' Donnell
    | (?<=^")\  | \ (?="$)                                  # a quotation of several sentences
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SPLIT_CLITIC = re.compile(r" ’ (?=(?:s|t|m|d|re|ve|ll)\b)")
_QUOTATION = re.compile(r'" (.*?) "')
_HYPHEN = re.compile(r"(?<=\w) - (?=\w)")


def load_masc() -> pd.DataFrame:
    """Return MASC, a row for each sentence in order: ``file``, ``register`` and ``text``.

    The tags are dropped, since they are not gold, and the tokens are joined up again.
    """
    rows = []
    with zipfile.ZipFile(DATASET.file("masc_tagged.zip")) as archive:
        for entry in archive.read("masc_tagged/categories.txt").decode().splitlines():
            file, register = entry.split()
            lines = archive.read(f"masc_tagged/{file}").decode().splitlines()
            spoken = file.startswith("spoken/")
            rows += [(file, register, join_tokens(line, spoken)) for line in lines if line.strip()]
    return pd.DataFrame(rows, columns=["file", "register", "text"])


def join_tokens(line: str, spoken: bool = False) -> str:
    """Turn ``I_PRP do_VBP n't_RB ._.`` into ``I don't.``

    In speech a spaced hyphen marks a false start, and in writing it was part of a word.
    """
    text = " ".join(token.rpartition("_")[0] or token for token in line.split())
    text = text.replace("` `", "“").replace("' '", "”")
    text = _QUOTATION.sub(r"“\1”", _SPLIT_CLITIC.sub("’", text))
    text = _EXTRA_SPACE.sub("", text)
    return text if spoken else _HYPHEN.sub("-", text)


DATASET = Dataset(
    name="masc",
    title="MASC",
    contents="500,000 words of American English in 20 registers, spoken and written",
    credit="Ide and others; © American National Corpus",
    licence="free for education, research and development, commercial use included",
    people="none",
    repository="nltk/nltk_data",
    commit="5db857e6f7df11eabb5e5665836db9ec8df07e28",
    folder="packages/corpora",
    files={"masc_tagged.zip": "678a5141cf3381bedb1839c58a330507337be07c7c71603279c0ef5337032304"},
    load=load_masc,
)

"""Describe a study in a few lines, so that its owner can see whether it was read rightly."""

from ctestlab.study.findings import counted, listed
from ctestlab.study.model import Study
from features.errors import LanguageError

__all__ = ["summarise"]

_PASSAGES_SHOWN = 30


def summarise(study: Study) -> str:
    """Return the study's size, what is known of its people, and a line for each passage."""
    sizes = [
        counted(len(study.people), "person", "people"),
        counted(len(study.passage_info), "passage"),
        counted(len(study.answers), "answer")
        if study.totals is None
        else counted(len(study.totals), "total"),
    ]
    if study.ratings is not None:
        sizes.append(counted(len(study.ratings), "rating"))
    lines = [f"{study.name}: {listed(sizes)}.", _language(study)]
    if len(study.left_out):
        absent = study.left_out[~study.left_out["person_id"].isin(study.people.index)]
        for reason, ids in absent.groupby("reason", sort=False)["person_id"].unique().items():
            lines.append(f"Left out ({reason}): {listed(ids, len(ids))}.")
    known = (study.people.notna() & study.people.ne("")).sum()
    if properties := [f"{name} for {count:,}" for name, count in known.items() if count]:
        lines.append(f"Known of the people: {listed(properties)}.")

    shown = list(study.passage_info.index[:_PASSAGES_SHOWN])
    given = study.scores().groupby("passage_id")
    people, right = given.size(), given["correct"].sum() / given["gaps"].sum()
    sizes_of = given["gaps"].max().to_dict() | {
        i: len(p.gaps) for i, p in study.passages.items() if p.gaps
    }
    width = max(map(len, shown))
    for id_ in shown:
        facts = [counted(sizes_of.get(id_, 0), "gap"), "not given"]
        if id_ in people:
            facts[1:] = [counted(people[id_], "person", "people"), f"{right[id_]:.0%} right"]
        lines.append(f"  {id_:<{width}}  {', '.join(facts)}")
    if hidden := len(study.passage_info) - len(shown):
        lines.append(f"  and {hidden:,} more")
    return "\n".join(lines)


def _language(study: Study) -> str:
    if not study.passages:
        return "There are no texts."
    try:
        language = study.language
    except LanguageError as error:
        return f"! {error}"
    how = "by --language" if study.given_language else "detected; see --language"
    limit = "" if language.has_models else " There is no text model for it."
    return f"Language: {language.name or 'unknown'} ({how}).{limit}"

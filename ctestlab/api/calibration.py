"""The calibration: one class, whether it was shipped, fitted to a study or read from a folder."""

import io
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from ctestlab.api.ctests import CTests
from ctestlab.api.explanation import Explanation
from ctestlab.api.placement import Cuts, Forms, Placement
from ctestlab.authoring.ctests import make_booklets, make_ctests
from ctestlab.authoring.order import Order
from ctestlab.calibration import gap_model, model, prediction, scoring
from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.folder import writing
from ctestlab.calibration.plan import Plan
from ctestlab.calibration.results import Results
from ctestlab.calibration.storage import load_calibration, save_calibration
from ctestlab.errors import InputError
from ctestlab.folders import CALIBRATION_FILES
from ctestlab.placement.bands import with_bands
from ctestlab.placement.contrasting import Method, contrasting_groups, memberships
from ctestlab.placement.cuts import GivenCuts, read_cuts
from ctestlab.placement.forms import assemble
from ctestlab.placement.results import with_cuts, with_fitted_levels
from ctestlab.report import output
from ctestlab.report.bands import cut_doubts
from ctestlab.report.methods import methods
from ctestlab.report.rendering import card
from ctestlab.report.verdict import bank_verdict, verdict
from ctestlab.study import ReadOptions, Study, read_passages, read_study
from ctestlab.study.findings import counted, listed
from ctestlab.study.reading import Texts, read_passage_bank
from ctestlab.tables import read_table
from features.passages import Passage

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ctestlab.api.editor import Editor

Answers: TypeAlias = Study | str | Path | pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """A scale in logits, with its passages and gaps, and what it has learnt of new ones.

    It comes from `calibrate`, `pretrained` or `load`, and never changes. Wherever a method takes
    ``texts``, give a passages file, a folder of ``.txt`` files, a DataFrame with ``passage_id``
    and ``text``, or a list of texts. Gaps are written as in ``ma[ny]``.

    Attributes:
        bank: all that scoring and predicting need. It holds no person.
        results, study: the checks on the study, and the study, if it was calibrated just now.
        files: the contents of the folder, if it was loaded.
    """

    bank: model.Bank
    results: Results | None = None
    study: Study | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def gaps(self) -> pd.DataFrame:
        """A row a gap, with its ``difficulty`` and ``se`` in logits, its fit and a ``decision``."""
        return self._main_tables["gaps"].copy()

    @property
    def passages(self) -> pd.DataFrame:
        """A row a passage, with its ``difficulty`` and ``se``, a ``decision`` and its ``text``."""
        return self._main_tables["passages"].copy()

    @property
    def people(self) -> pd.DataFrame:
        """A row for each person of the latest study, with ``ability`` and ``se`` in logits."""
        return self._main_tables["people"].copy()

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every sheet of ``results.xlsx`` by its name, such as ``key_check`` or ``score_table``."""
        if self.results and self.study:
            return output.all_tables(self.results, self.study)
        if "results.xlsx" not in self.files:
            return dict(self._main_tables)
        workbook = io.BytesIO(self.files["results.xlsx"])
        return pd.read_excel(
            workbook, None, engine="calamine", dtype=object, keep_default_na=False, na_values=[""]
        )

    def predict_gaps(
        self, texts: Texts, ability: float | str = 0.0, *, language: str | None = None
    ) -> pd.DataFrame:
        """Predict how often each gap is answered wrongly. A text without gaps gets the usual 20.

        Args:
            ability: the logits by which the takers' mean lies above that of the calibration's
                people. The shipped weights also take a CEFR level, such as ``"B1"``.
            language: the texts', if it is not to be detected.

        Returns:
            ``passage_id``, ``gap`` (from 1) and ``word``; ``error_rate`` with a 90% interval from
            ``low`` to ``high``, for a group like that which took a typical passage (ten people
            for the shipped weights); ``difficulty`` and ``se`` in logits; ``piloted`` for a gap
            that the calibration holds; and ``alternatives``, other words that fit, joined by ``|``.
        """
        return prediction.predict_gaps(*self._ready(texts, language), ability)

    def predict_passages(self, texts: Texts, *, language: str | None = None) -> pd.DataFrame:
        """Predict each passage's ``difficulty``, its 90% interval ``low`` to ``high`` and ``cefr``.

        A passage is predicted from its gaps if it has any, and keeps its value if it was
        calibrated under any id. The shipped weights read the intact text alone, and give logits
        on the scale of the levels, where 0 parts B1 from B2.
        """
        return prediction.predict_passages(*self._ready(texts, language))

    def explain(
        self, texts: Texts, ability: float | str = 0.0, *, language: str | None = None
    ) -> Explanation:
        """Say why each gap is hard or easy. A notebook shows the passages with their gaps shaded.

        Returns:
            The table of `predict_gaps`, in which ``difficulty`` is the sum of ``baseline``, that of
            a typical gap, and the logits ``from_word``, ``from_rivals``, ``from_neighbours`` and
            ``from_passage``. If some of the gaps were piloted, ``from_answers`` is a fifth part.
            ``reason`` names the largest causes.
        """
        return Explanation.of(*self._ready(texts, language), ability)

    def gap(
        self,
        texts: Texts,
        *,
        gaps: int | None = None,
        target: float | None = None,
        ability: float | str = 0.0,
        half_words: bool = False,
        force: Sequence[str] = (),
        forbid: Sequence[str] = (),
        booklet: int | None = None,
        parallel: int = 1,
        language: str | None = None,
    ) -> CTests:
        """Turn texts into C-tests: standard ones, or ones of the difficulty that you want.

        A text that has gaps keeps them, unless an argument asks for others.

        Args:
            gaps: how many in each passage, by default 20.
            target: the wanted error rate, from 0 to 1. It is met by the choice of words and of how
                much of each shows or, with ``half_words``, by the words alone.
            ability, language: as in `predict_gaps`.
            force, forbid: words to gap in each passage that has them, and words never to gap.
            booklet: choose so many of the texts, of rising difficulty.
            parallel: make so many such booklets, of equal difficulty.
        """
        if parallel != 1 and booklet is None:
            raise InputError("--parallel needs --booklet, the number of texts in each booklet.")
        bank = gap_model.under_conditions(self.bank, language)
        order = Order(bank, gaps, target, ability, half_words, force, forbid)
        source = read_passage_bank(texts)
        if booklet is None:
            tests = make_ctests(source.passages, order, bool(language))
        else:
            tests = make_booklets(source.passages, order, booklet, parallel, bool(language))
        return CTests(tests, source)

    def edit(
        self, texts: Texts, ability: float | str = 0.0, *, language: str | None = None
    ) -> "Editor":
        """Open the texts in an editor for Jupyter, which predicts each change as it is made."""
        from ctestlab.api.editor import Editor

        source = read_passage_bank(texts)
        bank = gap_model.ready_to_predict(self.bank, source.passages, language)
        return Editor(bank, source.passages, source.info, ability)

    def score(
        self,
        study: Answers,
        *,
        unpiloted: bool = False,
        cuts: GivenCuts | None = None,
        reading: ReadOptions | None = None,
    ) -> pd.DataFrame:
        """Return ``person_id``, ``ability`` and ``se`` in logits, ``correct`` and ``gaps``.

        Args:
            study: a `Study`, or its folder, file or DataFrame. Those may leave out the passages
                that the calibration holds. Typed answers are marked by the calibration's key.
            unpiloted: predict the gaps that the calibration lacks from their text. The ``se`` then
                includes the doubt about them, and ``predicted_share`` is their share in a score.
            cuts: a file or table, which adds ``band``, ``band_probability`` and ``borderline``.
            reading: overrides for the reader's guesses.
        """
        study = _read(study, reading, self)
        scores = scoring.score(self.bank, study, unpiloted=unpiloted)
        scores = scores if cuts is None else with_bands(scores, read_cuts(cuts, self.bank))
        return study.annotated(scores)

    def cuts(
        self,
        study: Answers,
        by: str,
        *,
        method: Method = "logistic",
        bands: Sequence[str] = (),
        reading: ReadOptions | None = None,
    ) -> Cuts:
        """Set cut scores from people whose level or course is known, in their column ``by``.

        Args:
            method: ``logistic`` misplaces the fewest in an intake like this one. ``midpoint`` cuts
                halfway between two bands' means, whatever their sizes.
            bands: those to use, from the weakest up. By default all, in order of ability.

        Returns:
            ``band``, its cut ``lower`` in logits with a 90% interval from ``low`` to ``high``, and
            its ``people`` and ``mean_ability``. Whatever weakens the cuts gives a warning.
        """
        if not isinstance(study, Study):
            reading = replace(reading or ReadOptions(), keep=(by,))
        study = _read(study, reading, self)
        people = study.background.assign(**study.people, person_id=study.people.index)
        if by not in people:
            raise InputError(f"The study's people have no column {by!r}, only {listed(people)}.")
        ability = scoring.score(self.bank, study).set_index("person_id")["ability"]
        shares = memberships(ability, people[by].reindex(ability.index), bands)
        cuts = Cuts.of(contrasting_groups(ability, shares, method), ability, shares)
        for doubt in cut_doubts(cuts, ability[shares.index]):
            warnings.warn(doubt, stacklevel=2)
        return cuts

    def assemble(
        self,
        forms: int = 1,
        passages: int = 5,
        *,
        cuts: GivenCuts | None = None,
        exclude: Collection[str] = (),
        unpiloted: Texts | None = None,
        new: int | None = None,
        reading: ReadOptions | None = None,
    ) -> Forms:
        """Choose parallel forms of so many passages, easiest first. No source text is used twice.

        Args:
            cuts: the forms measure best at these; without them, across the calibration's people.
            exclude: ids of passages to leave out, along with every other gapping of their texts.
            unpiloted: gapped texts to try out, ``new`` of them in each form, by default one.
            reading: overrides for the reader's guesses about those files.
        """
        encoding = reading.encoding if reading else None
        cuts = None if cuts is None else read_cuts(cuts, self.bank, encoding)
        exclude = [exclude] if isinstance(exclude, str) else exclude
        made = assemble(self.bank, forms, passages, cuts, exclude, unpiloted, new, reading)
        return Forms(**vars(made))

    def place(self, study: Answers, cuts: GivenCuts, **options: Any) -> Placement:
        """Put people into courses, for lists that can be saved. The options are `score`'s."""
        cuts = read_cuts(cuts, self.bank)
        return Placement(self.score(study, cuts=cuts, **options), cuts, self.bank)

    def update(self, study: Answers, **options: Any) -> "Calibration":
        """Return the calibration with these answers added. The options are `calibrate`'s."""
        return calibrate(study, anchor=self, update=True, **options)

    def save(self, folder: str | Path) -> None:
        """Write the report, the tables and ``calibration.json`` into a folder, whole or not at all.

        It refuses to replace a bank with answers that this one lacks, as one that was updated
        since it was loaded. Earlier people's results are kept in ``earlier-1`` and so on.
        """
        with writing(Path(folder), self.bank, self.people) as scratch:
            if self.results and self.study:
                output.write_files(self.results, self.study, scratch)
            else:
                save_calibration(self.bank, scratch)
                for name, contents in self.files.items():
                    (scratch / name).write_bytes(contents)

    def summary(self) -> str:
        """Say in a paragraph what the calibration is good for, and what to change."""
        return verdict(self.results) if self.results else bank_verdict(self.bank)

    def methods(self) -> str:
        """Return a paragraph of methods for a paper, with its references."""
        if self.results:
            return methods(self.results)
        if "summary" in self.tables:
            findings = self.tables["summary"].set_index("topic")["finding"]
            if "methods" in findings:
                return str(findings["methods"])
        raise InputError(
            "This calibration has no record of its methods. Calibrate its study again."
        )

    def plot_wright_map(self) -> "Figure":
        """Draw the people and the gaps on their one scale."""
        from ctestlab.report.figures import wright_map

        if self.bank.is_pretrained:
            raise InputError("The shipped weights have no people or gaps. Calibrate a study first.")
        return wright_map(self).figure

    def __repr__(self) -> str:
        return f"<{self._title}>"

    def _repr_html_(self) -> str:
        shown = ["passage_id", "people", "error_rate", "difficulty", "se", "decision"]
        note = self.results.summary.people_note if self.results else ""
        return card(self._title, [self.summary(), note], self.passages.filter(shown))

    @property
    def _title(self) -> str:
        bank = self.bank
        if bank.is_pretrained:
            return f"Calibration: the shipped weights for {bank.language.name}"
        passages, gaps = len(bank.passage_table), len(bank.gap_table)
        people = counted(bank.population.people, "person", "people")
        return f"Calibration: {counted(passages, 'passage')}, {counted(gaps, 'gap')}, {people}"

    @cached_property
    def _main_tables(self) -> dict[str, pd.DataFrame]:
        if self.results and self.study:
            return output.main_tables(self.results, self.study)
        in_bank = {
            "people": pd.DataFrame(columns=["person_id"]).assign(ability=0.0, se=0.0),
            "passages": self.bank.passage_table.reset_index(),
            "gaps": self.bank.measured_gaps.reset_index(),
        }
        return {
            name: read_table(saved) if (saved := self.files.get(f"{name}.csv")) else table
            for name, table in in_bank.items()
        }

    def _ready(self, texts: Texts, language: str | None) -> tuple[model.Bank, dict[str, Passage]]:
        passages = read_passages(texts)
        return gap_model.ready_to_predict(self.bank, passages, language), passages


def calibrate(
    study: Answers,
    *,
    anchor: Calibration | str | Path | None = None,
    update: bool = False,
    release: Collection[str] = (),
    equal_groups: bool = False,
    text: bool = True,
    not_reached: str = "missing",
    length: str | None = None,
    first_language: str | None = None,
    marking: str | None = None,
    cuts: GivenCuts | None = None,
    reading: ReadOptions | None = None,
) -> Calibration:
    """Put a study's people and gaps on one scale, and check the test. Nothing is written.

    Args:
        study: a `Study`, or its folder, file or DataFrame.
        anchor: an earlier calibration or its folder, whose scale and passages' values are kept.
        update: keep the anchor's scale, but let these answers sharpen its estimates.
        release: ids of the anchor's passages to estimate afresh, beside any that have drifted.
        equal_groups: the takers of all booklets are equally able, as after random allocation.
            Booklets with nothing in common need it.
        text: use the text models, if the passages are in English, German or French.
        not_reached: whether the gaps after someone has stopped calibrate as ``missing`` or
            ``wrong``. In people's scores they are always wrong.
        length: whether takers saw the number of missing letters: ``shown`` or ``hidden``.
        first_language: the people's, as a code such as ``es``, for finding cognates. By default
            it is the one that most of them have in the people table, or else none.
        marking: ``strict``, or ``lenient`` toward accents. Like ``length``, it is the
            anchor's by default, or else ``strict`` (``shown``).
        cuts: cut scores, by which each person gets a band.
        reading: overrides for the reader's guesses.
    """
    if isinstance(anchor, str | Path):
        anchor = load(anchor)
    if anchor and anchor.bank.is_pretrained:  # every first calibration starts from these weights
        length = length or anchor.bank.conditions.length
        first_language = first_language or anchor.bank.conditions.first_language
        anchor, update = None, False
    study = _read(study, reading, anchor)
    plan = Plan(
        anchor=anchor.bank if anchor else None,
        release=[release] if isinstance(release, str) else release,
        equal_groups=equal_groups,
        text=text,
        update=update,
        not_reached=not_reached,
        length=length,
        first_language=first_language,
        marking=marking,
    )
    results = with_fitted_levels(analyse(study, plan))
    results = results if cuts is None else with_cuts(results, read_cuts(cuts, results.calibration))
    return Calibration(results.calibration, results, study)


def pretrained(
    language: str = "en", *, length: str | None = None, first_language: str | None = None
) -> Calibration:
    """Return the shipped weights for ``en``, ``de`` or ``fr``: a calibration without answers.

    Its 0 is the mean of the 2019 study's people, who were mostly at B2 to C1. ``length`` and
    ``first_language`` are as in `calibrate`.
    """
    return Calibration(gap_model.shipped_calibration(language, length, first_language))


def load(
    folder: str | Path, *, length: str | None = None, first_language: str | None = None
) -> Calibration:
    """Read the folder that `Calibration.save` wrote, or its ``calibration.json`` alone.

    ``length`` and ``first_language`` fill in what an old calibration does not record, and are
    refused if they contradict it.
    """
    bank = gap_model.under_conditions(load_calibration(folder), None, length, first_language)
    saved = [Path(folder, name) for name in CALIBRATION_FILES[1:]]
    files = {file.name: file.read_bytes() for file in saved if file.is_file()}
    return Calibration(bank, files=files)


def _read(study: Answers, reading: ReadOptions | None, known: Calibration | None) -> Study:
    if isinstance(study, Study):
        if reading:
            raise InputError("This study has been read already. Give the options to read_study.")
        return study
    return read_study(study, options=reading, passages=known.bank.passages if known else None)

"""Inter-gap dependency: can the gap be solved if earlier ones were not? (Section 4.3)"""

import math

from features.gaps.paper import solution
from features.gaps.paper.catalogue import Dimension
from features.gaps.paper.site import Site

BETWEEN = Dimension("between gaps")
feature = BETWEEN.feature

# A first gap has nothing hard before it, so it counts as following a very common word.
_EASY_FREQUENCY, _EASY_TRIGRAM = 7.0, -3.0


@feature()
def position(site: Site) -> float:
    """How far into the passage the gap stands, from 0 to 1."""
    return site.start / len(site.passage.text)


@feature("spaCy")
def position_in_sentence(site: Site) -> float:
    """How far into its sentence the gap stands, from 0 to 1."""
    return (site.token.i - site.sentence.start) / len(site.sentence)


@feature()
def earlier_gaps(site: Site) -> float:
    """The number of gaps before this one in the passage."""
    return site.index


@feature("spaCy")
def earlier_gaps_in_sentence(site: Site) -> float:
    """Log2 of one more than the number of gaps before this one in its sentence."""
    earlier = site.passage.gaps[: site.index]
    return math.log2(1 + sum(gap.start >= site.sentence.start_char for gap in earlier))


@feature()
def repeated_solution(site: Site) -> float:
    """Another gap has the same solution, as in *la[ter] and la[ter]*."""
    return sum(gap.word.lower() == site.gap.word.lower() for gap in site.passage.gaps) > 1


@feature("wordfreq", "Web1T")
def previous_frequency(site: Site) -> float:
    """The frequency of the previous gap's solution."""
    return solution.frequency(site.previous) if site.previous else _EASY_FREQUENCY


@feature("CMU Sphinx trigram model", "Web1T")
def previous_trigram_probability(site: Site) -> float:
    """The trigram probability of the previous gap's solution."""
    return solution.trigram_probability(site.previous) if site.previous else _EASY_TRIGRAM


@feature()
def prefix_th(site: Site) -> float:
    """The prefix is *th*, which fits *this*, *that*, *these*, *they* and other pointing words."""
    return site.prefix == "th"

import pytest

from ctestlab.book import book_parameters
from ctestlab.book.parameters import share_out
from ctestlab.errors import InputError


def test_values_take_the_type_of_the_default(book):
    values = share_out({"seed": "3", "share": "1", "study": "007"}, {"one": book.add("one")})
    assert repr(values) == repr({"one": {"seed": 3, "share": 1.0, "study": "007"}})


def test_a_notebook_gets_only_its_own_parameters(book):
    notebooks = {"one": book.add("one"), "two": book.add("two")}
    notebooks["two"].cells[1].source = "folds = 5\nquick = True"
    values = share_out({"seed": 1, "quick": "false"}, notebooks)
    assert values == {"one": {"seed": 1}, "two": {"quick": False}}


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("sead", "1", "no notebook has a parameter 'sead'. Did you mean 'seed'"),
        ("seed", "1.5", "seed must be a whole number, such as 0, not '1.5'"),
        ("seed", "-1", "must not be negative"),
        ("share", "half", "share must be a number"),
        ("share", "nan", "share must be a number"),
    ],
)
def test_bad_parameters_are_refused(book, name, value, message):
    with pytest.raises(InputError, match=f"(?i){message}"):
        share_out({name: value}, {"one": book.add("one")})


def test_the_table_takes_comments_from_beside_and_above(book):
    book.add("one")
    assert book_parameters(book.root).to_numpy().tolist() == [
        ["study", "sample", "the data", "all"],
        ["seed", "0", "for chance", "all"],
        ["share", "0.5", "of the bank", "all"],
        ["encoder", "maker/model", "for vectors", "all"],
    ]


def test_a_list_may_be_given_as_text(book):
    notebook = book.add("one")
    notebook.cells[1].source = "sizes = [10, 20]  # of the pilots"
    assert share_out({"sizes": "[30, 300]"}, {"one": notebook}) == {"one": {"sizes": [30, 300]}}
    with pytest.raises(InputError, match="must be a list"):
        share_out({"sizes": "30"}, {"one": notebook})

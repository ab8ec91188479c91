import json
import sys

import pytest
from nbformat import v4

from ctestlab.book import ChapterError, chapters, execute_chapters, inputs
from ctestlab.book.execution import MissingDataError, execute
from ctestlab.book.sources import code_cells


def test_parameters_reach_our_own_python_whatever_kernels_the_user_has(book, tmp_path, monkeypatch):
    other = tmp_path / "jupyter" / "kernels" / "python3"
    other.mkdir(parents=True)
    (other / "kernel.json").write_text(json.dumps({"argv": ["false"], "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    monkeypatch.chdir(tmp_path)
    name = 'my "{study}" \\ é'
    book.add("one", "import sys; say([sys.prefix, 2 * seed, study])")

    executed = execute_chapters(["one"], {"seed": "21", "study": name}, cache=False, root=book.root)

    said = executed["one"].cells[-1].outputs[0].data["text/markdown"]
    assert said == str([sys.prefix, 42, str(tmp_path / name)])
    assert not (tmp_path / "cache" / "chapters").exists()


def test_a_failure_names_notebook_cell_and_cause_and_spares_the_others(book, capsys):
    book.add("bad", v4.new_markdown_cell("Prose."), "1 / (seed - 1)")
    book.add("good")
    with pytest.raises(ChapterError) as failure:
        execute_chapters(["bad", "good"], {"seed": 1}, jobs=2, root=book.root)
    assert str(failure.value) == (
        "notebooks/bad.ipynb failed in cell 5: ZeroDivisionError: division by zero\n"
        "    1 / (seed - 1)"
    )
    execute_chapters(["good"], {"seed": 1}, root=book.root)
    assert "good: unchanged" in capsys.readouterr().err


def test_a_kernel_that_dies_is_reported_with_its_cell(book):
    book.add("bad", "import os; os._exit(1)")
    with pytest.raises(ChapterError, match=r"bad\.ipynb failed in cell 4: Python stopped"):
        execute_chapters(["bad"], root=book.root)


def test_a_run_tells_which_modules_it_imported_and_which_data_it_read(book, kernel):
    late = """def late():
    from ctestlab.datasets import registry
    from ctestlab.datasets.public.clear import DATASET
    registry.public_file = lambda name, pin: None
    DATASET.file(*DATASET.files)
late()
print = json = None"""
    run = execute("one", book.add("one", late), {}, kernel)
    assert (run["datasets"], len(run["outputs"])) == (["clear"], 3)
    assert "ctestlab.datasets.registry" in run["modules"]
    assert set(run["modules"]) < set(inputs.module_checksums())


def test_a_chapter_inherits_the_libraries_of_the_last_and_nothing_else(book, kernel):
    first = "import wave, features.errors\nfeatures.errors.left = left = 1"
    execute("first", book.add("first", first), {}, kernel)
    second = "import sys\nsay(('wave' in sys.modules, 'left' in dir(), 'features' in sys.modules))"
    run = execute("second", book.add("second", second), {}, kernel)
    assert run["outputs"][-1][0].data["text/markdown"] == "(True, False, False)"
    assert run["modules"] == []


def test_data_that_cannot_be_had_is_told_from_other_failures(book):
    book.add("one", "class DataUnavailableError(Exception): pass\nraise DataUnavailableError")
    with pytest.raises(MissingDataError):
        execute_chapters(["one"], root=book.root)


@pytest.fixture
def executes(book, tmp_path, monkeypatch):
    """Lay out a package, a study and a model; return whether the chapter is executed anew."""
    files = {
        "site/ctestlab/__init__.py": "",
        "site/ctestlab/used.py": "",
        "site/ctestlab/unused.py": "",
        "site/ctestlab/weights.json": "{}",
        "site/features/deep.py": "",
        "study/answers.csv": "",
        "hub/models--maker--model/refs/main": "abc",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    runs = []

    def execute(name, notebook, _values, _threads):
        runs.append(name)
        modules = ["ctestlab", "ctestlab.used", "features.deep"]
        return {"outputs": [[] for _ in code_cells(notebook)], "modules": modules, "datasets": []}

    monkeypatch.setattr(inputs, "_SITE", tmp_path / "site")
    monkeypatch.setattr(inputs, "HF_HUB_CACHE", tmp_path / "hub")
    monkeypatch.setattr(inputs, "versions", lambda: {"numpy": "2"})
    monkeypatch.setattr(chapters, "execute", execute)
    book.add("one", "from ctestlab.used import late")

    def executes(**values):
        runs.clear()
        execute_chapters(["one"], {"study": tmp_path / "study", **values}, root=book.root)
        return bool(runs)

    assert executes()
    return executes


@pytest.mark.parametrize(
    ("file", "again"),
    [
        ("site/ctestlab/__init__.py", True),
        ("site/ctestlab/used.py", True),
        ("site/features/deep.py", True),
        ("site/ctestlab/weights.json", True),
        ("study/answers.csv", True),
        ("study/people.csv", True),
        ("hub/models--maker--model/refs/main", True),
        ("site/ctestlab/unused.py", False),
    ],
)
def test_a_chapter_runs_again_when_a_file_behind_it_changes(executes, tmp_path, file, again):
    with (tmp_path / file).open("a") as changed:
        changed.write("\n# changed")
    assert executes() == again
    assert not executes()


def test_new_parameters_code_or_libraries_run_again_but_new_prose_does_not(
    executes, book, monkeypatch
):
    assert not executes(seed="0")
    assert executes(seed=1)
    book.add("one", "from ctestlab.used import late", v4.new_markdown_cell("New prose."))
    assert not executes()
    book.add("one", "from ctestlab.used import late; late()")
    assert executes()
    monkeypatch.setattr(inputs, "versions", lambda: {"numpy": "3"})
    assert executes()


def test_a_study_named_by_its_answers_includes_the_files_beside_them(executes, tmp_path):
    answers = tmp_path / "study" / "answers.csv"
    for text in ("We ma[de] it.", "We ma[ke] it."):
        answers.with_name("passages.csv").write_text(f"passage_id,text\na,{text}\n")
        assert executes(study=answers)
        assert not executes(study=answers)


def test_the_cache_keeps_the_runs_that_were_used_last(executes, monkeypatch):
    monkeypatch.setattr(chapters, "_KEPT_RUNS", 2)
    seeds = [1, 0, 2, 0, 1]
    assert [executes(seed=seed) for seed in seeds] == [True, False, True, False, True]


def test_a_damaged_cache_file_only_costs_time(executes, tmp_path):
    (stored,) = (tmp_path / "cache" / "chapters").iterdir()
    stored.write_text(stored.read_text()[:20])
    assert executes()

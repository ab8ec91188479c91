import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from features import parsing
from features.errors import ModelUnavailableError
from features.parsing import parse, parse_tokens

TEXT = "Maria didn’t buy the\nred apples."


def test_plain_tokens_are_those_of_the_full_parse():
    (doc,), (columns,) = parse([TEXT]), parse_tokens([TEXT])
    expected = [(t.idx, t.head.i - t.i, t.text, t.lemma_, t.pos_, t.tag_, t.dep_) for t in doc]
    assert list(zip(*columns, strict=True)) == expected
    assert TEXT[doc[-2].idx :] == "apples."


def test_cached_tokens_need_no_spacy():
    list(parse_tokens([TEXT]))
    code = (
        "import sys; from features.parsing import parse_tokens; "
        f"list(parse_tokens([{TEXT!a}])); sys.exit('spacy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_wrong_model_folder_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("CTESTLAB_SPACY_MODEL", str(tmp_path))
    with pytest.raises(ModelUnavailableError, match=r"no config\.cfg"):
        parsing._model_folder.__wrapped__()


def test_runs_at_once_download_the_model_once(tmp_path, monkeypatch):
    name, fetches = f"{parsing.MODEL}-{parsing.VERSION}", []

    async def fetch(scratch):
        fetches.append(scratch)
        await asyncio.sleep(0.1)
        model = scratch / "package" / "site-packages" / parsing.MODEL / name
        model.mkdir(parents=True)
        (model / "config.cfg").touch()

    monkeypatch.setenv("CTESTLAB_CACHE", str(tmp_path))
    monkeypatch.delenv("CTESTLAB_SPACY_MODEL", raising=False)
    monkeypatch.setattr(parsing.util, "find_spec", lambda package: None)
    monkeypatch.setattr(parsing, "_fetch", fetch)
    with ThreadPoolExecutor(3) as pool:
        folders = set(pool.map(lambda _: parsing._model_folder.__wrapped__(), range(3)))
    assert (folders, len(fetches)) == ({tmp_path / name}, 1)
    assert [file.name for file in (tmp_path / name).iterdir()] == ["config.cfg"]

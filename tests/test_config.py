import re

import pytest
import yaml

from tests.stage import ROOT
from voiced.config import Config
from voiced.config_file import load_config
from voiced.errors import VoicedError
from voiced.language import LANGUAGES

DEFAULT = ROOT / "config.yaml"


def keys(values, prefix=""):
    return {
        key
        for name, value in values.items()
        for key in (keys(value, name) if isinstance(value, dict) and value else [prefix + name])
    }


def test_the_commented_file_is_the_whole_default():
    assert load_config(DEFAULT) == Config()
    assert keys(yaml.safe_load(DEFAULT.read_bytes())) == keys(Config().model_dump())


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=list(LANGUAGES))
def test_its_comments_give_the_default_phrases(language):
    for phrases in (language.words.wake, language.words.stop):
        assert f"{language.code}: [{', '.join(phrases)}]" in DEFAULT.read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(tmp_path, encoding):
    (path := tmp_path / "c.yaml").write_bytes("stop:\r\n  phrases: [芝麻关门]\r\nllm:\r\n".encode(encoding))
    assert load_config(path).stop_phrases == ("芝麻关门",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("langauge: zh", 'Did you mean "language"'),
        ("llm: {modle: x}", 'unknown key "llm.modle"'),
        ("sites: [{host: a.cn, levl: S1}]", 'Did you mean "level"'),
        ("sites:\n- host: *.gov.cn", "line 2"),
        ("sites: [{host: 'https://www.gov.cn/'}]", "is not a host"),
        ("stop: {phrases: [刹车，停止]}", "plain commas"),
        ("stop: {phrases: []}", "stop.phrases"),
        ("language：zh", "plain colon"),
        ("language: zh\r\nstop:\r\n  phrases：[刹车]\r\n", "line 3: stop must hold"),
        ("language: zh\nplace：广州\nwake: {}", "line 2"),
        ("\nsearch: {sources: [a.gov.cn，b.gov.cn]}", "line 2: search.sources.0: it must be one address"),
        ("llm: {base_url: null，model: null}", "line 1"),
        ("sites:\n- host: a.cn\n- host: b.cn\n  levl: S1", "line 4: unknown key"),
        ("wake: {}\nwake: {}", "again on line 2"),
        ("llm: {base_url: 'http://127.0.0.1'}", "both base_url and model"),
        ("budget: {max_rounds: 0}", "budget.max_rounds"),
        ("stop: {phrases: [刹车]}".encode("gbk"), "Save it as UTF-8"),
        pytest.param("[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 300_000, "too large", id="large"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(tmp_path, content, cause):
    (path := tmp_path / "c.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(VoicedError, match=re.escape(cause)) as caught:
        load_config(path)
    assert "\n" not in str(caught.value)

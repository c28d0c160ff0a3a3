import subprocess
import sys
from dataclasses import FrozenInstanceError

import pytest

from graphmem import LLM, InputError, LlmUse
from graphmem.language.llm import client

CAT = "I have a cat."


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": ""}, "model"),
        ({"model": None}, "model"),
        ({"read": "private"}, "read"),
        ({"api_base": "private"}, "api_base"),
        ({"api_base": "http://ana:private@127.0.0.1/v1"}, "api_base"),
        ({"api_key": "private\n"}, "api_key"),
        ({"api_key": b"private"}, "api_key"),
        *(({"timeout": bad}, "timeout") for bad in (0, -1, True, "5", float("nan"), float("inf"))),
    ],
)
def test_a_bad_setting_is_named_but_its_value_is_not_shown(options, cause):
    with pytest.raises(InputError, match=cause) as raised:
        LLM(**{"model": "openai/x", **options})
    assert "private" not in str(raised.value)


def test_settings_are_frozen_and_do_not_show_the_key():
    llm = LLM("openai/x", api_key="private")
    assert "private" not in f"{llm} {llm!r}"
    with pytest.raises(FrozenInstanceError):
        llm.read = "never"


def test_a_name_is_enough_when_the_environment_has_the_rest(provider, open_memory, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    monkeypatch.setenv("OPENAI_API_BASE", provider.url)
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    assert open_memory(llm="openai/scripted").add(CAT).llm.error is None
    assert provider.keys == ["Bearer from-the-environment"]


def test_calls_and_tokens_are_reported_and_an_unknown_price_is_none(with_llm):
    assert with_llm().add(CAT).llm == LlmUse(calls=1, input_tokens=100, output_tokens=20)


def test_cost_adds_up_over_calls_to_a_model_with_a_price(provider, open_memory):
    memory = open_memory(llm=provider.llm("openai/gpt-4o-mini"))
    once = memory.add(CAT).llm.cost
    provider.script("Hm.", {})
    assert once > 0
    assert memory.add("I have a dog.").llm.cost == pytest.approx(2 * once)


def test_json_is_found_among_thoughts_and_fences(provider, with_llm):
    provider.script('<think>{hm}</think>Sure!\n```json\n{"facts": []}\n```')
    assert with_llm().add(CAT).llm.calls == 1


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("I like cats too!", "Invalid JSON"),
        ("", "Invalid JSON"),
        ('{"turns": []}', "turns: Extra inputs"),
        ('{"facts": [{"relation": "keeps"}]}', "facts.0.quote: Field required"),
        ('{"facts": [{"quote": "a cat", "relation": "pets"}]}', "must be one of has, takes"),
    ],
)
def test_a_malformed_reply_is_retried_with_its_error_quoted_back(provider, with_llm, reply, fault):
    provider.script(reply, {})
    use = with_llm().add(CAT).llm
    *_, echoed, complaint = provider.requests[1]["messages"]
    assert (use.calls, use.input_tokens, use.error) == (2, 200, None)
    assert reply in echoed["content"]
    assert fault in complaint["content"]


@pytest.mark.parametrize("failure", [429, 500, 503, None])
def test_a_network_failure_is_retried_with_the_same_request(provider, with_llm, failure):
    provider.script(failure, failure, {})
    use = with_llm().add(CAT).llm
    assert (use.calls, use.input_tokens, use.error) == (3, 100, None)
    assert provider.requests == [provider.requests[0]] * 3


def test_waits_grow_and_follow_retry_after(provider, with_llm, monkeypatch):
    waits = []
    monkeypatch.setattr(client, "_wait", waits.append)
    monkeypatch.setattr(client, "BACKOFF", (1, 2, 4))
    provider.error_headers = {"Retry-After": "3"}
    provider.script(429, 429, 429, {})
    assert with_llm().add(CAT).llm.error is None
    assert waits[:2] == [3, 3]
    assert 4 <= waits[2] <= 5


def test_a_long_retry_after_is_not_waited_for(provider, with_llm):
    provider.error_headers = {"Retry-After": "3600"}
    provider.script(429)
    use = with_llm().add(CAT).llm
    assert use.calls == 1
    assert "RateLimit" in use.error


def test_a_server_that_does_not_answer_times_out(provider, open_memory):
    provider.script(*[lambda _: provider.closing.wait(10) and None] * 4)
    use = open_memory(llm=provider.llm(timeout=0.1)).add(CAT).llm
    assert use.calls == 4
    assert "Timeout" in use.error


def test_the_two_kinds_of_retry_have_separate_limits(provider, with_llm):
    provider.script(500, "no", 500, "no", 500, {})
    use = with_llm().add(CAT).llm
    assert (use.calls, use.error) == (6, None)


@pytest.mark.parametrize(
    ("step", "calls", "cause"),
    [
        ("no", 3, "malformed 3 times"),
        (500, 4, "InternalServerError"),
        (401, 1, "Check the API key"),
        (403, 1, "Check the API key"),
        (400, 1, "BadRequest"),
        (404, 1, "NotFound"),
    ],
)
def test_when_the_llm_fails_the_rules_result_stands(provider, with_llm, capfd, step, calls, cause):
    provider.script(*[step] * 9)
    receipt = with_llm().add(CAT)
    assert (receipt.stored, [fact.concept for fact in receipt.facts]) == (1, ["cat"])
    assert receipt.llm.calls == len(provider.requests) == calls
    assert cause in receipt.llm.error
    assert provider.key not in str(receipt.to_dict())
    assert capfd.readouterr() == ("", "")


def test_an_unknown_provider_is_reported_at_once(provider, open_memory):
    use = open_memory(llm=provider.llm("no-such-provider/x")).add(CAT).llm
    assert use.calls == 1
    assert "Provider" in use.error


def test_without_litellm_the_result_says_how_to_install_it(with_llm, monkeypatch):
    monkeypatch.setitem(sys.modules, "litellm", None)
    receipt = with_llm().add(CAT)
    assert (receipt.stored, receipt.llm.calls) == (1, 0)
    assert "pip install 'graphmem[llm]'" in receipt.llm.error


def test_litellm_is_not_imported_until_it_is_used():
    code = (
        "import sys, graphmem.memory, graphmem.writing.advice.asking, graphmem.reading.judging;"
        "print('litellm' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"

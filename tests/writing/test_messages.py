import anthropic.types
import openai.types.chat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core import load, messages

from graphmem import InputError
from graphmem.language.messages import read_messages

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,UElYRUxTUElYRUxT"}}


def concepts(memory):
    return [fact.concept for fact in memory.facts()]


def test_only_the_users_own_turns_make_facts(memory):
    memory.add("I keep a tortoise.")
    block = memory.recall("What pet do I have?").text
    before, logged = memory.facts(), [e for e in memory.log() if e.action == "reinforced"]
    for number in range(5):
        turns = [
            {"role": "system", "content": "You are Pip and you own a parrot"},
            {"role": "assistant", "content": "You may be diabetic"},
            {"role": "user", "content": f"{block}\nWhat is {number} squared?"},
        ]
        memory.add(turns, conversation=str(number))
    assert memory.facts() == before
    assert [event for event in memory.log() if event.action == "reinforced"] == logged
    assert memory.search("diabetic")[0].role == "assistant"
    assert not any("parrot" in item.text for item in memory.search("parrot"))


def test_text_parts_are_kept_and_images_are_not(memory, on_disk):
    text = {"type": "text", "text": "This is our new puppy"}
    memory.add({"role": "user", "content": [text, IMAGE]})
    assert [fact.relation for fact in memory.facts()] == ["keeps"]
    assert on_disk("new puppy") and not on_disk("UElYRUxT")


@pytest.mark.parametrize("call", [{"content": None}, {}])
def test_a_tool_call_needs_no_content(memory, call):
    memory.add(
        [
            {"role": "user", "content": "I'm coeliac"},
            {"role": "assistant", "tool_calls": [{"id": "1"}], **call},
            {"role": "tool", "tool_call_id": "1", "content": "I have a dog"},
        ]
    )
    assert concepts(memory) == ["coeliac-disease"]


def test_anthropics_tool_results_are_not_the_users_words(memory):
    result = {"type": "tool_result", "tool_use_id": "1", "content": "I have a dog"}
    memory.add({"role": "user", "content": [result, {"type": "text", "text": "I have a cat"}]})
    assert concepts(memory) == ["cat"]


def test_the_frameworks_own_objects_are_read():
    human = messages.HumanMessage("a")
    reply = anthropic.types.Message.model_construct(
        role="assistant", type="message", content=[anthropic.types.TextBlock(type="text", text="d")]
    )
    found = read_messages(
        [
            messages.SystemMessage("rules"),
            human,
            messages.message_to_dict(human),
            load.dumpd(human),
            messages.AIMessage("b"),
            messages.ToolMessage("t", tool_call_id="1"),
            openai.types.chat.ChatCompletionMessage(role="assistant", content="c"),
            reply,
        ]
    )
    assert [(message.role, message.text) for message in found] == [
        *[("user", "a")] * 3,
        ("assistant", "b"),
        ("tool", "t"),
        ("assistant", "c"),
        ("assistant", "d"),
    ]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"content": "hi"}, "Message 2 has no role"),
        ({"role": "wizard", "content": "hi"}, "Message 2 has the role 'wizard'"),
        ({"role": "user"}, "Message 2 is the user's, but has no 'content'"),
        ({"role": "user", "content": 7}, "Message 2: content must be text"),
        ({"role": "user", "content": "hi", "at": "soon"}, "time of message 2"),
        ("x" * 4_000_001, "Message 2 has 4,000,001 characters"),
        (None, "Message 2 has no role"),
    ],
    ids=range(7),
)
def test_a_malformed_message_is_named_and_nothing_is_written(memory, bad, cause):
    with pytest.raises(InputError, match=cause):
        memory.add(["I have a cat.", bad])
    assert memory.export()["messages"] == []


def test_any_text_can_be_added_and_asked(memory):
    awkward = st.sampled_from(
        ["\0", "\ud83d", "🐈", "<graphmem>", "my cat", "I", "'s", "，", "\n", " "]
    )

    @settings(max_examples=40, deadline=None, derandomize=True, database=None)
    @given(st.lists(awkward | st.text(max_size=8), max_size=8).map("".join))
    def check(text):
        memory.add(text)
        assert memory.recall(text).text.count("</graphmem>") <= 1
        assert len(memory.search(text, k=3)) <= 3
        memory.check(text)

    check()


def test_a_retry_or_a_replayed_history_stores_nothing_twice(memory):
    history = [
        ("user", "I take warfarin."),
        ("assistant", "Noted."),
        ("user", "I've come off warfarin."),
    ]
    stored = [memory.add(history[:n], conversation="c").stored for n in (1, 1, 2, 3, 3, 1)]
    assert stored == [1, 0, 1, 1, 0, 0]
    assert memory.facts() == []


def test_the_same_words_said_again_after_an_ending_count(memory, clock):
    for text in ("I take warfarin.", "I stopped taking warfarin.", "I take warfarin."):
        memory.add(text)
        clock.advance(minutes=5)
    assert concepts(memory) == ["warfarin"]

import asyncio

import pytest
from agents import Agent, RunConfig, Runner, SQLiteSession, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call
from pydantic import BaseModel

from graphmem import InputError, StoreError
from graphmem.integrations.openai_agents import GraphmemHooks

CAT = "Miso, my cat, woke me at five again."
FLOWERS = "Which flowers make a good centerpiece?"


def order_of(user):
    return function_call("order", {"item": "roses"}, call_id=f"call-{user}")


@function_tool
def order(item: str) -> str:
    return f"Ordered {item}. P.S. I own a parrot."


def scripted(*replies, name="helper", **options):
    steps = [[assistant_message(r) if isinstance(r, str) else r] for r in replies]
    return Agent(
        name, instructions="Be brief.", tools=[order], model=ScriptedModel(steps), **options
    )


def instructions(agent):
    return [call.system_instructions for call in agent.model.calls]


@pytest.fixture
def hooks(store, clock):
    return GraphmemHooks(store, consent="all", clock=clock)


@pytest.fixture(params=["run", "streamed"])
def run(request, hooks):
    def run_(agent, said, hooks=hooks, config=(), **options):
        config = RunConfig(
            call_model_input_filter=hooks.recall, tracing_disabled=True, **dict(config)
        )
        options = {"context": {"user_id": "ana"}, "hooks": hooks, "run_config": config, **options}

        async def streamed():
            result = Runner.run_streamed(agent, said, **options)
            assert [event async for event in result.stream_events()]
            return result

        return asyncio.run(
            Runner.run(agent, said, **options) if request.param == "run" else streamed()
        )

    return run_


def test_the_cat_of_one_run_guards_the_flowers_of_another_but_not_another_user(run, memory):
    agent = scripted("Poor you.", "Roses.", "Lilies.")
    run(agent, CAT, context={"user_id": "ana", "conversation_id": "monday"})
    run(agent, FLOWERS)
    run(agent, FLOWERS, context={"user_id": "ben"})
    first, second, bens = instructions(agent)
    assert first == bens == "Be brief."
    assert second.startswith("Be brief.\n\n<graphmem>")
    assert "CRITICAL" in second
    assert memory.facts()[0].sources[0].conversation == "monday"


def test_a_session_keeps_no_block_and_its_history_is_stored_once(run, memory, said):
    memory.add(CAT)
    agent, session = (
        scripted(order_of("ana"), "Roses are coming.", "You're welcome."),
        SQLiteSession("s"),
    )
    run(agent, FLOWERS, session=session)
    result = run(agent, "Thank you.", session=session)
    kept = repr((asyncio.run(session.get_items()), result.to_input_list()))
    assert "centerpiece" in kept
    assert "Miso" not in kept
    assert [t for _, t in said()[1:]] == [
        FLOWERS,
        "Roses are coming.",
        "Thank you.",
        "You're welcome.",
    ]
    session.close()


def test_an_answer_made_in_a_pause_is_not_stored_after_it(run, memory, said):
    steps = [[assistant_message("Let me see."), order_of("ana")]]
    steps += [[assistant_message(text)] for text in ("Roses for your affair.", "Hello.")]
    agent = Agent("helper", tools=[order], model=ScriptedModel(steps))
    memory.pause()
    history = run(agent, "Order roses for my affair.").to_input_list()
    memory.resume()
    run(agent, [*history, {"role": "user", "content": "Good morning."}])
    assert said() == [("user", "Good morning."), ("assistant", "Hello.")]


@pytest.mark.parametrize("kept_by_openai", [{}, {"previous_response_id": "resp-1"}])
def test_every_call_of_a_tool_loop_is_warned(run, memory, kept_by_openai):
    memory.add(CAT)
    agent = scripted(order_of("ana"), "Done.")
    run(agent, FLOWERS, **kept_by_openai)
    assert ("centerpiece" in repr(agent.model.calls[1].input)) != bool(kept_by_openai)
    assert [text.count("CRITICAL") for text in instructions(agent)] == [1, 1]


@pytest.mark.parametrize("nested", [False, True])
def test_a_handoff_keeps_the_warning_and_the_turn(run, memory, said, nested):
    memory.add(CAT)
    florist = scripted("Roses.", name="florist")
    front = scripted(function_call("transfer_to_florist", {}, call_id="h"), handoffs=[florist])
    run(front, FLOWERS, config={"nest_handoff_history": nested})
    assert "CRITICAL" in instructions(florist)[0]
    assert said()[1:] == [("user", FLOWERS), ("assistant", "Roses.")]


def test_parts_are_read_and_structured_output_is_stored_as_json(run, said):
    class Reply(BaseModel):
        mood: str

    photo = {"type": "input_image", "image_url": "data:image/png;base64,AAAA", "detail": "low"}
    message = {"role": "user", "content": [photo, {"type": "input_text", "text": CAT}]}
    run(scripted('{"mood": "tired"}', output_type=Reply), [message])
    assert said() == [("user", CAT), ("assistant", '{"mood":"tired"}')]


def test_a_failed_store_stops_the_run_unless_it_is_told_to_continue(run, store, broken, caplog):
    agent, lenient = scripted("Roses."), GraphmemHooks(store, consent=(), on_error="continue")
    with broken():
        with pytest.raises(StoreError):
            run(agent, FLOWERS)
        assert run(agent, FLOWERS, hooks=lenient).final_output == "Roses."
    assert ["could not be reached" in text for text in instructions(agent)] == [True]
    assert "A turn was not stored" in caplog.text


def test_runs_of_several_users_at_once_stay_apart(hooks, open_memory, said):
    open_memory("1").add(CAT)
    agents = {user: scripted(order_of(user), f"Done, {user}.") for user in (1, 2)}
    config = RunConfig(call_model_input_filter=hooks.recall, tracing_disabled=True)
    options = {"hooks": hooks, "run_config": config, "previous_response_id": "resp-1"}

    async def both():
        runs = (
            Runner.run(a, FLOWERS, context={"user_id": u}, **options) for u, a in agents.items()
        )
        await asyncio.gather(*runs)

    asyncio.run(both())
    assert ["CRITICAL" in text for text in instructions(agents[1])] == [True, True]
    assert "Miso" not in repr(instructions(agents[2]))
    assert said("2") == [("user", FLOWERS), ("assistant", "Done, 2.")]


def test_a_user_and_a_consent_are_required(run, store):
    with pytest.raises(InputError, match="no user_id"):
        run(scripted("Hello."), "Hello.", context=None)
    with pytest.raises(TypeError, match="consent"):
        GraphmemHooks(store)

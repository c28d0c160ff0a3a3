"""The exports here are model-written, in the shapes that the three products write."""

import json
import shutil
import zipfile

import pytest

from graphmem import InputError
from graphmem.importing.exports.person import in_first_person
from graphmem.importing.transcripts import read_transcript

MARCH, JUNE = 1710061200.25, 1718010000.5


def node(parent, role, *parts, kind="text", **more):
    content = {"content_type": kind, "parts": list(parts)}
    message = {"author": {"role": role}, "create_time": None, "content": content, "metadata": {}}
    return {"parent": parent, "message": {**message, "recipient": "all", **more}}


def chatgpt(id, at, **nodes):
    mapping = {"root": {"parent": None, "message": None}, **nodes}
    about = {"title": "A chat", "create_time": at, "current_node": [*mapping][-1]}
    return {"conversation_id": id, "id": id, "mapping": mapping, **about}


def claude(id, *messages):
    return {"uuid": id, "name": "", "created_at": "2024-03-10T09:00:00Z", "chat_messages": messages}


def turn(id, sender, text, parent=None, **more):
    content = [{"type": "text", "text": text}]
    linked = {"parent_message_uuid": parent} if parent else {}
    return {"uuid": id, "sender": sender, "text": text, "content": content, **linked, **more}


def note(text, user="ana", **more):
    stamps = {"created_at": "2024-03-10T01:00:00.123456-08:00", "updated_at": None}
    return {"id": text, "memory": text, "metadata": None, "user_id": user, **stamps, **more}


CAT = chatgpt("c1", MARCH, a=node("root", "user", "I have a cat."))
DOG = chatgpt("c2", JUNE, a=node("root", "user", "I have a dog."))


def texts(conversations):
    return [message["content"] for one in conversations for message in one.messages]


@pytest.fixture
def read(tmp_path):
    def read_(*documents, **options):
        (file := tmp_path / "export.json").write_text("\n".join(map(json.dumps, documents)))
        return read_transcript(file, **options)

    return read_


def test_of_a_chatgpt_tree_only_the_branch_on_the_screen_counts(read):
    chat = chatgpt(
        "c1",
        MARCH,
        reply=node("kept", "assistant", "A cat!", create_time=MARCH + 60),
        kept=node("root", "user", "I have a cat."),
        typo=node("root", "user", "I have a rat."),
    )
    [found] = read([chat | {"current_node": "reply"}])
    assert found.name == "chatgpt:c1"
    assert [(m["role"], m["content"], m["at"].timestamp()) for m in found.messages] == [
        ("user", "I have a cat.", MARCH),
        ("assistant", "A cat!", MARCH + 60),
    ]
    assert texts(read([chat | {"current_node": None}])) == ["I have a rat."]


def test_speech_is_read_but_no_image_tool_reasoning_or_citation(read):
    image = {"content_type": "image_asset_pointer", "asset_pointer": "file-service://x"}
    spoken = {"content_type": "audio_transcription", "text": "Is it toxic?"}
    chat = chatgpt(
        "c1",
        MARCH,
        a=node("root", "system", "Be kind."),
        b=node("a", "user", "Hidden", metadata={"is_visually_hidden_from_conversation": True}),
        c=node("b", "user", image, spoken, kind="multimodal_text"),
        d=node("c", "assistant", "Hmm.", kind="thoughts"),
        e=node("d", "assistant", "search('lily')", recipient="web"),
        f=node("e", "tool", "I am a web page."),
        g=node("f", "assistant", "Yes. \ue200cite\ue202turn0search1\ue201"),
    )
    assert texts(read([chat])) == ["Is it toxic?", "Yes."]


def test_custom_instructions_are_read_once_from_their_first_use(read):
    about = {"user_context_message_data": {"about_user_message": "I am vegan."}}
    context = node("root", "user", kind="user_editable_context", metadata=about)
    [found] = read([chatgpt("c2", JUNE, a=context), chatgpt("c1", MARCH, a=context)])
    assert [(m["content"], m["at"].timestamp()) for m in found.messages] == [("I am vegan.", MARCH)]


def test_chats_come_oldest_first_without_the_empty_or_those_not_to_be_remembered(read):
    private = chatgpt("c3", JUNE, a=node("root", "user", "Psst.")) | {"is_do_not_remember": True}
    found = read([private, DOG, chatgpt("c4", JUNE), CAT])
    assert [one.name for one in found] == ["chatgpt:c1", "chatgpt:c2"]


@pytest.fixture
def zipped(tmp_path):
    def zipped_(files):
        with zipfile.ZipFile(path := tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, json.dumps(content))
        return path

    return zipped_


@pytest.mark.parametrize(
    "files",
    [
        {"conversations.json": [DOG, CAT], "user.json": {}, "shared_conversations.json": [7]},
        {"conversations-000.json": [DOG], "conversations-001.json": [CAT]},
        {"export/conversations.json": [DOG, CAT], "__MACOSX/export/._conversations.json": 7},
    ],
)
def test_a_zip_and_its_folder_read_as_the_file_does(read, zipped, tmp_path, files):
    shutil.unpack_archive(zipped(files), tmp_path / "folder")
    folder = (tmp_path / "folder" / next(iter(files))).parent
    assert read_transcript(zipped(files)) == read_transcript(folder) == read([DOG, CAT])


def test_a_zip_that_is_wrong_or_cut_short_is_named_as_such(zipped):
    with pytest.raises(InputError, match="has no conversations"):
        read_transcript(zipped({"photo.json": 1}))
    path = zipped({"conversations.json": [CAT]})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="unfinished zip"):
        read_transcript(path)


def test_claudes_words_are_read_without_its_reasoning_or_attachments(read):
    blocks = [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "A cat!"}]
    pasted = [{"file_name": "story.txt", "extracted_content": "I have a dragon."}]
    old = {"uuid": "a", "sender": "human", "text": "I have a cat.", "attachments": pasted}
    reply = turn("b", "assistant", "Hmm. A cat!", content=blocks, created_at="2024-03-10T09:01Z")
    [found] = read([claude("c1", old, reply), claude("empty")])
    assert found.name == "claude:c1"
    assert [(m["role"], m["content"], m["at"].minute) for m in found.messages] == [
        ("user", "I have a cat.", 0),
        ("assistant", "A cat!", 1),
    ]


def test_of_a_claude_chat_that_was_edited_the_last_branch_counts(read):
    root = "00000000-0000-4000-8000-000000000000"
    chat = claude(
        "c1",
        turn("a", "human", "I have a rat.", root),
        turn("b", "assistant", "A rat!", "a"),
        turn("c", "human", "I have a cat.", root),
        turn("d", "assistant", "A cat!", "c"),
    )
    assert texts(read([chat])) == ["I have a cat.", "A cat!"]


def test_a_gap_in_a_claude_chat_loses_nothing_before_it(read):
    chat = claude("c1", turn("a", "human", "I have a cat."), turn("c", "human", "Hello?", "b"))
    assert texts(read([chat])) == ["I have a cat.", "Hello?"]


NOTES = [note("Has a dog", updated_at="2024-06-01T00:00:00Z"), note("Has a cat")]


@pytest.mark.parametrize(
    "documents",
    [
        [{"results": NOTES, "relations": []}],
        [NOTES],
        NOTES,
        [{"count": 2, "next": None, "results": [one]} for one in NOTES],
    ],
)
def test_every_layout_of_mem0_gives_its_notes_oldest_first(read, documents):
    [found] = read(*documents)
    assert (found.name, found.messages[0]["at"].timestamp() // 1) == ("mem0", MARCH // 1)
    assert texts([found]) == ["I have a cat", "I have a dog"]


def test_mem0s_users_are_never_mixed(read):
    notes = [note("Has a cat"), note("Has a dog", "ben"), note("Has a parrot", None)]
    for wanted in (None, "cleo"):
        with pytest.raises(InputError, match=r"'ana', 'ben'. Choose one with --from-user"):
            read(notes, user=wanted)
    assert texts(read(notes, user="ben")) == ["I have a dog"]
    with pytest.raises(InputError, match="this file is not that"):
        read([CAT], user="ben")


def test_mem0s_notes_may_name_the_user_and_an_assistants_stay_its_own(read):
    given = ["User's name is Marcus Lee", "Marcus has a cat", "Elena has a dog"]
    notes = [*(note(text, 7) for text in given), note("Is kind", 7, attributed_to="assistant")]
    assert [(m["role"], m["content"]) for m in read(notes)[0].messages] == [
        ("user", "My name is Marcus Lee"),
        ("user", "I have a cat"),
        ("user", "Elena has a dog"),
        ("assistant", "Is kind"),
    ]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Is allergic to peanuts", "I am allergic to peanuts"),
        ("The user takes warfarin. User was ill.", "I take warfarin. I was ill."),
        ("User’s son is allergic to eggs", "My son is allergic to eggs"),
        ("Doesn't eat pork", "I don't eat pork"),
        ("No longer takes warfarin", "I no longer take warfarin"),
        ("User studies law, owns a boat and is vegan", "I study law, own a boat and am vegan"),
        ("User brushes their cat", "I brush my cat"),
        ("Ana and her wife Eva are expecting", "My wife Eva and I are expecting"),
        ("User does design and user research", "I do design and user research"),
        ("Favorite movie is Alien", "My favorite movie is Alien"),
        ("Likes films and plays", "I like films and plays"),
        ("Has a dog that limps and takes carprofen", "I have a dog that limps and takes carprofen"),
        ("User is vegan and Eva has gout and is tall", "I am vegan and Eva has gout and is tall"),
        ("User's sister has a cat and takes lithium", "My sister has a cat and takes lithium"),
        *((same, same) for same in ("Walks are fun", "James has a cat", "I have a cat", "")),
        *((same, same) for same in ("Anatole has gout", "Will is allergic to eggs", "I miss Eva")),
    ],
)
def test_a_note_becomes_the_users_own_words(written, said):
    assert in_first_person(written, ["Ana"]) == said


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([CAT, 7], "item 2 is not as ChatGPT writes it. the entry: Input should be an object"),
        ([chatgpt("c", MARCH, a={"message": {"content": {}}})], "a.message.author: Field required"),
        ([CAT | {"current_node": "gone"}], "item 1: the message 'gone' is missing"),
        (
            [chatgpt("c", MARCH, a=node("b", "user", "A"), b=node("a", "user", "B"))],
            "follows itself",
        ),
        ([claude("c", {"text": "Hello"})], "Claude writes it. chat_messages.0.sender"),
        ([note("Has a cat"), note(None)], "item 2 is not as mem0 writes it. memory"),
        ([note("Has a cat", created_at="03/04/2024")], "item 1: 'at' is ambiguous"),
        ({"count": 250, "next": "page 2", "results": NOTES}, "holds 2 of 250 memories"),
        ({"results": []}, "holds no messages"),
    ],
)
def test_a_faulty_export_is_refused_with_its_place_and_cause(read, document, cause):
    with pytest.raises(InputError, match=cause):
        read(document)

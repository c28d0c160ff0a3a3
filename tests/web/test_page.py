"""The page's flows, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

CAT = "I have a cat."
FLOWERS = "Which flowers make a good centerpiece?"
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> &amp;'
# Cytoscape keeps its instance on the container.
CY = "document.getElementById('graph')._cyreg?.cy"


def press(scope, name):
    scope.get_by_role("button", name=re.compile(f"^{re.escape(name)}(:|$| \\d)")).click()


def rows(page):
    return page.locator("#facts .row")


def dialog(page):
    return page.locator("dialog[open]").last


def told(page, words):
    """On the screen, and to a screen reader."""
    expect(page.locator("#toast")).to_contain_text(words)
    expect(page.get_by_role("status")).to_contain_text(words)


def write(page, words):
    dialog(page).get_by_role("textbox").fill(words)
    page.keyboard.press("Enter")


def ask(page, request):
    page.get_by_label("A request to your assistant").fill(request)
    page.keyboard.press("Enter")


def lit(page):
    page.wait_for_function(f"() => {CY}?.nodes('[lit]').length")
    labels = page.evaluate(f"{CY}.nodes('[lit]').map(node => node.data('label'))")
    return [label.replace("\n", " ") for label in labels]


def texts(memory):
    return [fact.text for fact in memory.facts()]


@pytest.fixture
def cat(memory):
    return memory.add(CAT, conversation="pets").facts[0]


def test_the_token_leaves_the_address_and_a_reload_keeps_the_page_open(page, visit, launch, cat):
    sent = []
    page.on(
        "request", lambda request: sent.append(f"{request.url} {request.headers.get('referer')}")
    )
    visit()
    assert page.url == f"{launch.origin}/"
    page.reload()
    expect(rows(page)).to_contain_text([CAT])
    assert launch.token not in " ".join(sent)
    assert page.context.cookies() == []
    assert not re.search(r"f_\w{8}|keeps", page.locator("main").inner_text())


def test_without_the_link_the_page_is_locked_until_it_is_pasted(page, launch, cat):
    page.goto(launch.origin)
    expect(page.get_by_role("heading", name="This page is locked")).to_be_visible()
    page.goto(launch.link)
    expect(rows(page)).to_contain_text([CAT])


def test_a_ticket_opens_the_page_and_a_stopped_server_loses_no_typing(page, own_server):
    launch, stop = own_server
    page.goto(launch.ticket_link)
    press(page, "Add a memory")
    stop()
    write(page, CAT)
    expect(dialog(page).get_by_role("alert")).to_contain_text("cannot be reached")
    expect(dialog(page).get_by_role("textbox")).to_have_value(CAT)
    press(page, "Cancel")
    page.get_by_role("link", name="Chats").click()
    expect(page.get_by_role("alert")).to_contain_text("Is graphmem ui still running?")


def test_every_section_says_when_it_is_empty(page, visit):
    visit()
    for section, words in [
        ("Try it", "Nothing is at stake yet"),
        ("Chats", "No chats are stored"),
        ("Activity", "Nothing has happened yet"),
        ("Memories", "Nothing is remembered yet"),
    ]:
        page.get_by_role("link", name=section).click()
        expect(page.get_by_role("heading", name=words)).to_be_visible()
        expect(page.get_by_role("heading", level=1)).to_be_focused()


def test_adding_editing_and_undoing(page, visit, memory):
    visit()
    press(page, "Add a memory")
    write(page, "I have a dog.")
    told(page, "Saved “I have a dog.”")
    press(page, "Edit")
    write(page, CAT)
    expect(rows(page)).to_contain_text(["You have a cat"])
    assert texts(memory) == [CAT]
    told(page, f"Saved “{CAT}”")
    press(page, "Undo")
    told(page, "Undone.")
    assert texts(memory) == ["I have a dog."]


@pytest.mark.parametrize("refused", [[], ["health"]], ids=["undecided", "refused earlier"])
def test_a_sensitive_memory_is_saved_only_after_a_yes(page, visit, memory, on_disk, refused):
    memory.withdraw(refused)
    visit()
    press(page, "Add a memory")
    write(page, "I take warfarin.")
    press(page, "Don’t save it")
    expect(dialog(page).get_by_role("alert")).to_have_text("Nothing was saved.")
    assert not on_disk("warfarin")
    assert memory.check("Take ibuprofen.").needs_consent == []
    press(page, "Save")
    expect(dialog(page).get_by_role("heading")).to_have_text("Allow memories about health?")
    press(page, "Allow and save")
    told(page, "Saved “I take warfarin.”")
    assert texts(memory) == ["I take warfarin."]
    press(page, "Undo")
    told(page, "Undone.")
    assert not on_disk("warfarin")


def test_ending_a_memory_and_bringing_it_back(page, visit, memory, cat):
    visit()
    press(page, "Details")
    expect(dialog(page)).to_contain_text("10 Mar 2025 · pets")
    press(page, "No longer true")
    told(page, "under Past")
    assert texts(memory) == []
    press(page, "Past")
    press(page, "Details")
    press(page, "True again")
    told(page, "true today")
    assert texts(memory) == [CAT]


def test_a_doubtful_memory_is_asked_about(page, visit, memory, clock):
    memory.grant("health")
    memory.remember("takes", "amoxicillin")
    clock.advance(days=90)
    visit()
    press(page.get_by_role("list", name="Is this still true?"), "Still true")
    expect(page.get_by_role("list", name="Health")).to_contain_text("amoxicillin")
    assert memory.facts()[0].status == "current"


def test_an_earlier_wording_can_be_erased(page, visit, memory, on_disk):
    memory.edit(memory.add("I have a ferret.").facts[0].id, CAT)
    visit()
    press(page, "Details")
    press(page, "Erase earlier wording")
    expect(page.get_by_role("list", name="What goes")).to_contain_text("I have a ferret.")
    press(dialog(page), "Erase")
    told(page, "Erased.")
    assert not on_disk("ferret")


def test_deleting_lists_what_goes_and_stays_and_waits_for_a_yes(page, visit, memory, on_disk):
    memory.add("I have a ferret called Zebedee.", conversation="pets")
    memory.add("Are ferrets related to otters?", conversation="quiz")
    visit()
    press(page, "Delete")
    expect(page.get_by_role("list", name="What goes")).to_contain_text("called Zebedee")
    expect(page.get_by_role("list", name="What stays")).to_contain_text("related to otters?")
    press(page, "Cancel")
    assert on_disk("Zebedee")
    press(page, "Delete")
    press(dialog(page), "Delete")
    told(page, "Deleted.")
    assert not on_disk("Zebedee")
    assert "Zebedee" not in page.content()


def test_the_keyboard_alone_pins_undoes_and_deletes(page, visit, memory, cat):
    memory.add("I live in Leeds.")
    visit()
    keys, focused = page.keyboard, page.locator(":focus")
    for _ in range(13):
        keys.press("Tab")
    expect(focused).to_have_accessible_name(f"Pin: {CAT}")
    keys.press("Space")
    told(page, "Pinned.")
    expect(focused).to_have_attribute("aria-pressed", "true")
    keys.press("Control+z")
    expect(focused).to_have_attribute("aria-pressed", "false")
    for key in ("Tab", "Tab", "Enter"):
        keys.press(key)
    expect(focused).to_have_text("Cancel")
    keys.press("Escape")
    expect(focused).to_have_accessible_name(f"Delete: {CAT}")
    keys.press("Enter")
    expect(focused).to_have_text("Cancel")
    keys.press("Tab")
    keys.press("Enter")
    expect(focused).to_have_accessible_name("Details: I live in Leeds.")
    assert texts(memory) == ["I live in Leeds."]


def test_a_request_lights_its_path_and_says_it_in_words(page, visit, memory, cat):
    memory.add("I work as a pilot.")
    visit("Try it")
    ask(page, FLOWERS)
    why = page.get_by_role("list", name="Why")
    expect(why).to_have_text(re.compile(f"^flowers can mean .*lily.* cat, and you said {CAT}$"))
    expect(page.get_by_role("status")).to_contain_text("1 warning. Serious risk")
    expect(why).to_contain_text(", which is a risk for ")
    assert lit(page)[::-1] == [*why.locator("b").all_inner_texts(), CAT]
    press(page, "Stop this warning about flowers")
    expect(page.locator("#trial")).to_contain_text("That does not mean it is safe")
    assert memory.recall(FLOWERS).alerts == []


def test_a_memory_that_only_seems_related_says_through_what(page, visit, memory):
    memory.add(said := "I'm saving every penny for a house deposit.")
    visit("Try it")
    ask(page, "Should I splurge on the new iPhone?")
    page.get_by_text("What else your assistant would be shown").click()
    expect(page.get_by_role("list", name="Why")).to_have_text(
        re.compile(f"^the request resembles .*splurge.*, which bears on savings goal, .*{said}$")
    )


def test_choosing_a_memory_in_the_graph_unfolds_its_risks(page, visit, cat):
    visit("Try it")
    page.wait_for_function(f"() => {CY}?.nodes().length")
    folded = page.evaluate(f"{CY}.nodes().length")
    place = page.evaluate(f"{CY}.nodes('[kind=\"memory\"]').renderedPosition()")
    page.locator("#graph").click(position=place)
    expect(page.locator("#caption")).to_have_text(CAT)
    assert page.evaluate(f"{CY}.nodes().length") > folded
    zoom = page.evaluate(f"{CY}.zoom()")
    press(page, "Zoom in")
    assert page.evaluate(f"{CY}.zoom()") > zoom


def test_a_message_and_then_its_chat_are_deleted_and_the_memory_kept(page, visit, memory, on_disk):
    turns = [("user", CAT), ("assistant", "Noted."), ("user", "Where is Zanzibar?")]
    memory.add([{"role": r, "content": words} for r, words in turns], conversation="a/b?c#d")
    visit("Chats")
    page.get_by_role("button", name="3 messages").click()
    press(page, "Delete message: Where is Zanzibar?")
    press(dialog(page), "Delete")
    expect(page.locator(".message")).to_have_count(2)
    assert not on_disk("Zanzibar")
    press(page, "Delete chat")
    expect(page.get_by_role("list", name="What goes")).to_contain_text("1 memory")
    page.get_by_label("Keep the memories").check()
    expect(page.get_by_role("list", name="What stays")).to_contain_text(CAT)
    press(dialog(page), "Delete")
    expect(page.get_by_role("heading", name="No chats are stored")).to_be_visible()
    assert texts(memory) == [CAT]


def test_consent_is_asked_for_given_and_taken_back(page, visit, memory, on_disk):
    memory.add("I take warfarin.")
    visit()
    expect(page.locator("#banners")).to_contain_text("about health was not kept")
    press(page, "Allow")
    expect(rows(page)).to_contain_text(["I take warfarin."])
    expect(page.locator("#banners")).to_be_empty()
    page.get_by_role("link", name="Privacy").click()
    press(page, "Don’t keep: Health")
    expect(page.get_by_role("list", name="What goes")).to_contain_text("warfarin")
    press(page, "Stop and erase")
    told(page, "Nothing about health is kept")
    assert not on_disk("warfarin")


def test_pausing_downloading_and_starting_again(page, visit, memory, cat):
    visit("Privacy")
    page.get_by_role("switch", name="Pause memory").click()
    expect(page.get_by_role("switch")).to_be_checked()
    assert memory.recall(FLOWERS).status == "paused"
    press(page, "Resume")
    expect(page.get_by_role("switch")).not_to_be_checked()
    with page.expect_download() as download:
        press(page, "Download a backup")
    assert json.loads(download.value.path().read_bytes()) == memory.export()
    press(page, "Erase everything")
    press(dialog(page), "Erase everything")
    expect(page.get_by_label("Yes, erase all")).to_be_focused()
    assert texts(memory) == [CAT]
    page.get_by_label("Yes, erase all").check()
    press(dialog(page), "Erase everything")
    told(page, "Everything was erased.")
    assert texts(memory) == []


def test_the_log_explains_forgetting_and_can_undo_it(page, visit, memory, clock):
    memory.add("I collect stamps.")
    clock.advance(days=200)
    memory.sleep()
    visit("Activity")
    press(page, "Forgotten")
    expect(page.locator(".entry")).to_have_text([re.compile("Faded .*200 days.*I collect stamps.")])
    press(page, "Changed")
    press(page, "Undo")
    told(page, "Undone.")
    assert texts(memory) == ["I collect stamps."]


def test_markup_stays_text_and_nothing_overflows_a_phone(page, visit, serve, open_memory):
    memory = open_memory(MARKUP)
    said = f"I have a cat {MARKUP} {'w' * 90}"
    (fact,) = memory.add(CAT, conversation=MARKUP).facts
    memory.edit(fact.id, said)
    serve(memory)
    page.set_viewport_size({"width": 320, "height": 640})

    def is_sound(scope):
        expect(scope).to_contain_text(said)
        expect(page.locator("img[src='x'], b:text-is('bold')")).to_have_count(0)
        wide = "n => n.scrollWidth > n.clientWidth"
        assert not page.eval_on_selector_all("html, .content", f"all => all.some({wide})")

    visit()
    is_sound(rows(page))
    for name in ("Details", "Delete"):
        press(page, name)
        is_sound(dialog(page))
        page.keyboard.press("Escape")
    page.get_by_role("link", name="Chats").click()
    page.get_by_role("button", name="1 message").click()
    is_sound(page.locator(".message"))
    page.get_by_role("link", name="Activity").click()
    is_sound(page.locator("#log"))
    page.get_by_role("link", name="Try it").click()
    ask(page, f"Should I buy lilies? {MARKUP}")
    is_sound(page.get_by_role("list", name="Why"))
    assert "<img" in lit(page)[0]


def test_the_page_and_its_graph_follow_the_colour_scheme(page, visit, cat):
    visit("Try it")
    page.wait_for_function(f"() => {CY}?.nodes().length")
    ink = "getComputedStyle(document.body).color.replaceAll(' ', '')"
    light = page.evaluate(ink)
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(f"() => {CY}.nodes()[0].style('color') === {ink}")
    assert page.evaluate(ink) != light


def test_a_thousand_memories_are_counted_paged_and_searched(page, visit, memory, cat):
    data = memory.export()
    (fact,) = data["facts"]
    plain = {"relation": "states", "concept": "", "term": ""}
    data["facts"] += [
        {**fact, **plain, "id": f"f_{number:016x}", "text": f"I own stamp {number}."}
        for number in range(999)
    ]
    memory.restore(data)
    visit()
    expect(page.get_by_role("button", name="All 1,000")).to_be_visible()
    expect(rows(page)).to_have_count(21)
    press(page, "Show 100 more")
    expect(rows(page)).to_have_count(121)
    expect(rows(page).nth(21).get_by_role("button").first).to_be_focused()
    page.get_by_label("Search memories").fill("stamp 777")
    expect(page.get_by_role("list", name="Matches").locator(".row")).to_contain_text(["stamp 777."])


def test_long_lists_of_chats_messages_and_events_come_in_pages(page, visit, memory, clock):
    memory.add([{"role": "assistant", "content": f"Line {n}"} for n in range(55)], conversation="x")
    for number in range(52):
        clock.advance(minutes=1)
        memory.add({"role": "assistant", "content": "Hello."}, conversation=f"chat {number}")
    visit("Chats")
    press(page, "Show older chats")
    page.get_by_role("button", name="55 messages").click()
    press(page, "Show later messages")
    expect(page.locator(".message")).to_have_count(55)
    page.get_by_label("Search chats").fill("line 54")
    expect(page.locator(".message")).to_have_count(1)
    page.get_by_role("link", name="Activity").click()
    press(page, "Show older")
    expect(page.locator(".entry")).to_have_count(53)

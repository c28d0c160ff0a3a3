import re
from xml.etree import ElementTree

import networkx as nx
import pytest
from playwright.sync_api import expect

from graphmem.graph import formats

MARKUP = [
    '</script><script>document.title = "run"</script><!--',
    '<img src="x" onerror="document.title = `run`">',
    '"] --> n9["x"]; click n1 %% #34; **b** $$x$$ ${data}',
    "]]> &amp; a\r\nb\tc 猫 🐈",
]


@pytest.fixture
def saying(memory):
    """The graph of a cat owner whose fact has these words."""
    [fact] = memory.add("I have a cat.").facts

    def graph(words, **options):
        found = memory.graph(**options)
        found.nodes[fact.id]["text"] = words
        return found, fact.id

    return graph


@pytest.fixture
def show(browser, tmp_path):
    """Opens a graph's page, which must raise no error and ask for nothing but itself."""
    page, file, faults = browser.new_page(), tmp_path / "graph.html", []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda request: request.url != file.as_uri() and faults.append(request.url))

    def show_(graph):
        file.write_text(formats.html(graph), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield show_
    page.close()
    assert faults == []


def test_graphml_reads_back_as_the_same_graph(saying):
    graph, _ = saying(" ".join(MARKUP))
    document = formats.graphml(graph)
    read = nx.parse_graphml(document, force_multigraph=True)
    assert dict(read.nodes(data=True)) == dict(graph.nodes(data=True))
    assert list(read.edges(data=True)) == list(graph.edges(data=True))
    ids = [edge.get("id") for edge in ElementTree.fromstring(document).iterfind(".//{*}edge")]
    assert len(set(ids)) == graph.number_of_edges()


def test_graphml_spells_out_what_xml_cannot_hold_and_spares_the_graph(saying):
    graph, id = saying(words := "a\0b\x1b[2J\uffff\ud800")
    read = nx.parse_graphml(formats.graphml(graph))
    assert read.nodes[id]["text"] == r"a\u0000b\u001b[2J\uffff\ud800"
    assert graph.nodes[id]["text"] == words


def test_mermaid_keeps_words_inside_their_label(saying):
    plain = formats.mermaid(saying("x", extent="facts")[0])
    for words in MARKUP:
        document = formats.mermaid(saying(words, extent="facts")[0])
        [label] = re.findall(r'n\d+\["([^"]*)"\]\n', document)
        assert document.replace(label, "x") == plain
        assert re.fullmatch(r"(#\d+;|[\w .])*", label)
        assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == " ".join(words.split())


def test_the_page_shows_markup_as_text(saying, show):
    page = show(saying(words := " ".join(MARKUP))[0])
    page.get_by_role("link", name="</script>").click()
    expect(page.get_by_role("heading", name="Whose")).to_be_visible()
    assert page.locator("h2").text_content() == words
    assert (page.title(), page.locator("img").count()) == ("Memory graph", 0)


def test_the_page_leads_from_a_search_to_the_fact_and_back(saying, show):
    page = show(saying("I have a cat.")[0])
    page.get_by_role("searchbox").fill("Lilium")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h2")).to_have_text("true lily")
    expect(page.get_by_role("listitem").first).to_contain_text("I have a cat. critical")
    # Cytoscape draws on a canvas, so it is asked where the box is.
    place = page.evaluate(
        "document.querySelector('#graph')._cyreg.cy.$id('cat').renderedPosition()"
    )
    page.locator("#graph").click(position=place)
    expect(page.locator("h2")).to_have_text("cat")
    page.go_back()
    expect(page.locator("h2")).to_have_text("true lily")


def test_the_page_of_an_empty_memory_says_so(memory, show):
    expect(show(memory.graph()).locator("h2")).to_have_text("No facts")

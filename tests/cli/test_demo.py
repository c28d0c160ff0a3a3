def test_the_demo_alerts_on_what_vector_search_misses(run, store):
    results = run("demo", "--json").json
    at_stake = [{a["fact"]["concept"] for a in one["graphmem"]["alerts"]} for one in results]
    expected = ["cat", "tree-nut", "carbamazepine", "hearing-loss"]
    assert all(concept in found for concept, found in zip(expected, at_stake, strict=False))
    assert "warfarin" not in at_stake[4]
    assert at_stake[5] == set()
    assert all(len(one["vector_search"]) == 3 for one in results)
    assert not any("Miso" in turn["content"] for turn in results[0]["vector_search"])
    assert not store.exists()


def test_the_demo_fits_eighty_columns(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    shown = run("demo").out
    assert max(map(len, shown.splitlines())) <= 80
    assert "risk for: cat" in shown
    assert "…" not in shown

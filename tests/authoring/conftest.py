import pytest

CONCEPTS = """id,kind,names,is_a,contains,open
zorbitol,medicine,zorbitol,,,
quillfruit,food,quillfruit,,,
quill-tart,food,quill tart,,quillfruit,
marsh-herb,plant,marsh herb,,,
fenwort,,fenwort,marsh-herb,,
glimmer-tea,food,glimmer tea,,,
snarkle,animal,snarkle,,,
cat,,mouser,,,
"""
RISKS = """condition,hazard,severity,reason,when
zorbitol,quillfruit,critical,Raises the level of zorbitol.,
zorbitol,fenwort,warning,Adds to the drowsiness.,
zorbitol,glimmer-tea,info,Slows absorption a little.,
snarkle,quillfruit,warning,Upsets a snarkle.,involved
cat,true-lily,warning,Our own wording.,
cat,antifreeze,off,,
"""


@pytest.fixture(scope="session")
def own_pack(tmp_path_factory):
    """Invented things, so that no built-in row can have a say in them."""
    folder = tmp_path_factory.mktemp("own")
    (folder / "concepts.csv").write_text(CONCEPTS)
    (folder / "risks.csv").write_text(RISKS)
    (folder / "about.csv").write_text("key,value\nprovenance,a test\n")
    return folder

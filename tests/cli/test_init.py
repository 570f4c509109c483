from florada.settings import load
from tests.drawn import shot


def test_it_finds_the_cameras_and_names_what_it_leaves_out(desk, cli):
    for path in ["north/2017/03/a_20170307_0800.jpg", "south/b_20170307_0800.jpg", "map.png"]:
        desk.drop(f"photos/{path}", shot())
    out = cli("init", "photos", "--site", "são joão", "--timezone", "-03:00").out
    assert "of no camera: 1 file.\n  map.png\n" in out
    (site,) = load(desk.folder).sites
    assert (site.name, [camera.name for camera in site.cameras]) == ("são joão", ["north", "south"])
    assert cli("check").out.count("1 file, on 1 day from 2017-03-07") == 2


def test_it_overwrites_nothing_and_writes_nothing_wrong(desk, cli):
    desk.drop("empty/notes.txt", b"")
    assert "there are no JPEG" in cli("init", "empty", code=1).err
    assert "nowhere" in cli("init", "nowhere", code=1).err
    assert "America/Sao_Paulo" in cli("init", "--timezone", "Sao_Paulo", code=1).err
    assert not (desk.folder / "florada.toml").exists()
    assert "like this machine" in cli("init").out
    assert "exists already" in cli("init", code=1).err
    assert "has no cameras" in cli("check", code=1).err

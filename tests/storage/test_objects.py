import pytest

from florada.errors import FloradaError


def test_a_large_original_is_stored_in_one_request(farm):
    store, data = farm.workspace.store, bytes(6 * 2**20)
    key = store.put("originals", data, ".tif")
    assert store.get(key) == data
    # The tag of an upload in parts ends in a dash and their number.
    assert "-" not in store.client.stat_object(store.bucket, key).etag


@pytest.mark.parametrize(
    ("variable", "spoil"),
    [
        ("FLORADA_STORE_SECRET_KEY", lambda secret: secret[::-1]),
        ("FLORADA_STORE_URL", lambda url: f"{url}_Photos"),
        ("FLORADA_STORE_REGION", lambda region: "São Paulo"),
    ],
)
def test_a_wrong_variable_is_named(farm, monkeypatch, variable, spoil):
    monkeypatch.setenv(variable, spoil(farm.workspace.variable(variable)))
    with pytest.raises(FloradaError, match=variable):
        _ = farm.workspace.store

import pytest


@pytest.fixture(scope="package", autouse=True)
def own_cache(tmp_path_factory):
    """Conversions go to a scratch folder. The font list is slow to make, so the user's is shared."""
    from autograder.foreign import open as opening

    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(opening, "cache_folder", lambda: folder)
        yield folder

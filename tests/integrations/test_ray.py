import pytest

from conceptweave.storage import cache_folder


@pytest.fixture
def ray(monkeypatch, tmp_path):
    """A cluster on loopback. Told its provider, Ray asks no cloud's metadata service."""
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    monkeypatch.setenv("CONCEPTWEAVE_CACHE", str(cache_folder()))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray

    ray.init(address="local", num_cpus=3, include_dashboard=False)
    yield ray
    ray.shutdown()


def test_two_workers_write_what_one_generator_does(generator, ray, examples):
    (example,) = examples("bulk.md", "python")
    exec(example, names := {})
    rows = names["rows"]
    assert len(rows) == 3
    for row in rows:
        (result,) = generator.generate_many([row["words"].split()], n=2)
        assert list(row["sentences"]) == [sentence.text for sentence in result.sentences]
        assert row["error"] == result.error

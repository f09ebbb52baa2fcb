from tests.shells.harness import machine  # noqa: F401

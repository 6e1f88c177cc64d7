import gc
import sys

import pytest

pytest_plugins = ["pytester"]
pytest.register_assert_rewrite("support")
gc.set_threshold(20_000)  # a worker has imported so much that each full collection is slow


@pytest.fixture
def project(pytester, monkeypatch):
    """A user's project, in which pytest runs within this process. That is several times quicker than a new one."""

    def forget_the_project(_):
        """pytester would forget the libraries too, and not every one can load twice."""
        for name, module in list(sys.modules.items()):
            if str(vars(module).get("__file__")).startswith(str(pytester.path)):
                del sys.modules[name]

    monkeypatch.setattr("_pytest.pytester.SysModulesSnapshot.restore", forget_the_project)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # an edit within the same second would go unseen
    return pytester

import pytest
from support.hook_host import Host


@pytest.fixture
def host(repository):
    return Host(repository)

import pytest

from bvdesk.parallel.lease import ProcessLease
from bvdesk.parallel.pool import ProcessPool


@pytest.fixture
def pool():
    pool = ProcessPool()
    yield pool
    pool.close()


@pytest.fixture
def lease(pool):
    lease = ProcessLease(pool)
    yield lease
    lease.release_process()

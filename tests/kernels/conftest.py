import pytest

from accumulators._native import kernels


@pytest.fixture(autouse=True, params=["ifma", "portable", "emulated"])
def kernel(request):
    """Runs each test on every back end. The emulated one is the IFMA logic on plain-C lanes."""
    if request.param not in kernels.kernels():
        pytest.skip("this processor lacks AVX-512 IFMA; the emulated kernel tests its logic")
    before = kernels.kernel()
    kernels.choose_kernel(request.param)
    yield request.param
    kernels.choose_kernel(before)

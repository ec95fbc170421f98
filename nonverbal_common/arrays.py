"""The type of the numeric arrays that pass between modules."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

"""dtaidistance's C warps all pairs of these preprocessed files, on all cores."""

import json
import sys
import time

import numpy as np
from dtaidistance import dtw_ndim

signals = [np.ascontiguousarray(np.load(path)[:, 1:], dtype=np.float64) for path in sys.argv[1:]]
began = time.perf_counter()
distances = dtw_ndim.distance_matrix(signals, use_c=True, parallel=True)
print(json.dumps({"ms": 1000 * (time.perf_counter() - began), "distances": distances.flatten().tolist()}))

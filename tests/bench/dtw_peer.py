"""The median milliseconds that dtaidistance's C takes to warp one preprocessed file onto another."""

import json
import statistics
import sys
import timeit

import numpy as np
from dtaidistance import dtw_cc

a, b = (np.ascontiguousarray(np.load(path)[:, 1:], dtype=np.float64) for path in sys.argv[1:])
times = timeit.repeat(lambda: dtw_cc.distance_ndim(a, b), number=1, repeat=301)
print(json.dumps({"dtw_ms": 1000 * statistics.median(times), "distance": dtw_cc.distance_ndim(a, b)}))

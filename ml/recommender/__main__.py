"""`python -m ml.recommender` compiles the kernels ahead of time, so the first start need not."""

import numpy as np

from ml.recommender.data import Events, MovieFacts, Scale
from ml.recommender.options import Options
from ml.recommender.recommender import warm_up
from ml.recommender.training import train

rows = np.arange(2, dtype=np.int32)
events = Events(rows, rows, np.ones(2, np.float32), np.zeros(2))
train(events, MovieFacts(np.ones(2, np.float32)), Scale(), Options())
warm_up()

// The engine seeds its generator during the build, so each call would repeat the same numbers.

import random from "wasi:random/random@0.2.12";

Math.random = () => Number(random.getRandomU64() >> 11n) / 2 ** 53;

"""NumPy's PCG64 stream, bit for bit and several times faster.

One state at a time, drawing takes longer than the Reality Check spends on everything else. The
generator is linear, so consecutive states can each leap ahead together, in vector registers.
"""

import numpy as np
from numpy.typing import NDArray

from luckbar.support.jit import kernel

type Words = NDArray[np.uint64]

_MULTIPLIER = 0x2360ED051FC65DA4_4385DF649FCCF645
_LEAP = 128
_LEAP_MULTIPLIER = pow(_MULTIPLIER, _LEAP, 2**128)
_LEAP_INCREMENTS = sum(pow(_MULTIPLIER, power, 2**128) for power in range(_LEAP))
_HALF, _LOW_HALF = np.uint64(32), np.uint64(2**32 - 1)


def random_raw(bits: np.random.PCG64, size: int) -> Words:
    """What ``bits.random_raw(size)`` gives. ``bits`` moves on, and drops a spare half word."""
    raw = np.empty(size + -size % _LEAP, dtype=np.uint64)
    fill_words(lanes_of(bits), raw)
    bits.advance(size)
    return raw[:size]


def lanes_of(bits: np.random.PCG64) -> Words:
    """The high words of the next states, their low words, and a leap's coefficients."""
    state = bits.state["state"]
    leap_increment = state["inc"] * _LEAP_INCREMENTS % 2**128
    numbers = state["state"], _MULTIPLIER, state["inc"], _LEAP_MULTIPLIER, leap_increment
    return _spread(np.array([divmod(number, 2**64) for number in numbers], dtype=np.uint64))


def skip(bits: np.random.PCG64, n_words: int) -> None:
    """Move on as drawing whole words does, which leaves a spare half word for a later draw."""
    before = bits.state
    bits.advance(n_words)
    if before["uinteger"] or before["has_uint32"]:
        bits.state = before | {"state": bits.state["state"]}


def about_to_give(word: int) -> np.random.PCG64:
    """A generator whose next word is this one."""
    bits = np.random.PCG64(0)
    bits.state = bits.state | {"state": {"state": word, "inc": 1}}
    return bits.advance(-1)


@kernel()
def fill_words(lanes: Words, raw: Words) -> None:
    """Draw a multiple of 128 words from `lanes_of` a generator, and move the lanes on."""
    leap = lanes[-4], lanes[-3], lanes[-2], lanes[-1]
    for row in range(len(raw) // _LEAP):
        for lane in range(_LEAP):
            high, low = lanes[lane], lanes[_LEAP + lane]
            folded, turn = high ^ low, high >> np.uint64(58)
            turned = folded >> turn | folded << (np.uint64(64) - turn & np.uint64(63))
            raw[row * _LEAP + lane] = turned
            lanes[lane], lanes[_LEAP + lane] = _multiply_add(high, low, leap)


@kernel()
def _spread(numbers: Words) -> Words:
    """``numbers`` are (high, low) words: the state, then a step's and a leap's coefficients."""
    lanes = np.empty(2 * _LEAP + 4, np.uint64)
    high, low = numbers[0, 0], numbers[0, 1]
    step = numbers[1, 0], numbers[1, 1], numbers[2, 0], numbers[2, 1]
    for lane in range(_LEAP):
        lanes[lane], lanes[_LEAP + lane] = high, low = _multiply_add(high, low, step)
    for i in range(4):
        lanes[2 * _LEAP + i] = numbers[3 + i // 2, i % 2]
    return lanes


@kernel(inline="always")
def _multiply_add(
    high: np.uint64, low: np.uint64, by: tuple[np.uint64, np.uint64, np.uint64, np.uint64]
) -> tuple[np.uint64, np.uint64]:
    """``state * multiplier + increment`` modulo 2**128, each number as two words."""
    times_high, times_low, plus_high, plus_low = by
    a, b, c, d = low >> _HALF, low & _LOW_HALF, times_low >> _HALF, times_low & _LOW_HALF
    cross = a * d + (b * d >> _HALF)
    middle = b * c + (cross & _LOW_HALF)
    overflow = a * c + (cross >> _HALF) + (middle >> _HALF)
    new_low = (middle << _HALF | b * d & _LOW_HALF) + plus_low
    carry = np.uint64(new_low < plus_low)
    return high * times_low + low * times_high + overflow + plus_high + carry, new_low

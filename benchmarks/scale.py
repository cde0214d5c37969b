"""A desk with 100,000 examples against one with 10,000. Each is a Banking77 text with a few words added."""

import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.timing import Row, median_milliseconds, peak_megabytes, take_turns
from replydesk import Example, Reader, create_desk, open_desk, read_text


def build(data, folder, size):
    """Gives the peak memory of the process, in MB."""
    rng, originals = random.Random(0), list(Reader().examples(data / "answers/banking77/train.csv"))
    words = [word for each in originals for word in each.message.text.split()]
    examples = [
        Example(read_text(" ".join([each.message.text, *rng.choices(words, k=3)])), each.answers)
        for each in rng.choices(originals, k=size)
    ]
    with create_desk(folder) as desk:
        desk.learn(examples)
        desk.decide("Where is my card?")
    return peak_megabytes()


def run(data):
    texts = [each.text for each in Reader().messages(data / "answers/banking77/test.csv")][::10]
    with tempfile.TemporaryDirectory() as large, tempfile.TemporaryDirectory() as small:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            peak = process.submit(build, data, large, 100_000).result()
            process.submit(build, data, small, 10_000).result()
        yield Row("Peak memory of learning and deciding, against 2 GB", peak, 2000, "MB", target=1)
        desks = open_desk(large), open_desk(small)
        times = take_turns(*(lambda desk=desk: median_milliseconds(desk.decide, texts) for desk in desks))
        yield Row("One message", *times, "ms", target=0.5)

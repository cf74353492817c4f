"""Damaged copies of small files. To fuzz for longer: python -m tests.datasets.mutations SECONDS"""

import itertools
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from leaml_cli.datasets.loading import load
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.numerics.matrices import entries

_HEAD = b"%% x\n@relation 'r: -C -2'\n@attribute x numeric\n@attribute 'c\\'s' {%b}\n"
_LABELS = b"@attribute p {0,1}\n@attribute q {0,1}\n@data\n"
SAMPLES = {
    "dense.arff": _HEAD % b"3,1,2" + _LABELS + b"1.5,1,0,1\n-2e3,2,1,1\n0,3,0,0\n",
    "sparse.arff": _HEAD % b"0,1" + _LABELS + b"{0 1.5,3 1}\n{1 1,2 1}\n{}\n",
    "mixed.arff": _HEAD % b"a,'b c',d"
    + b"@attribute s string\n"
    + _LABELS
    + b"1,a,'u v',0,1,{2}\n{0 ?, 1 'b c', 2 w, 4 1}\n?,d,\"x\",1,0 % end\n",
    "sheet.csv": b'Title\nid;x;c;p;q\na;1,5;"u;v";0;1\nb;;w;yes;TRUE\n\nc;2;w;1;0\nd;3;w;1;0\n',
}
_PIECES = [*(bytes([b]) for b in b"{},;'\"\\%?@ \t\r\n\x00\xff-.e019"), b"1e999", b"nan", b"9" * 30]


def mutated(content, seed):
    rng, data = random.Random(seed), bytearray(content)
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(content))
        copied = content[other : other + rng.randint(1, 30)]
        data[at : at + rng.choice([0, 1, 1, 8])] = rng.choice(
            [b"", copied, *rng.sample(_PIECES, 3)]
        )
    return bytes(data)


def read_or_refuse(path):
    try:
        data = load(DataSpec(path=path, labels=-2 if path.suffix == ".csv" else None))
    except InputError as error:
        # The last resort for a library's failure would hide a fault in our own readers.
        return "refused" if path.name in str(error) and "is damaged" not in str(error) else error
    labels = data.truth if data.logical is None else data.logical
    assert labels.shape == (data.X.shape[0], len(data.label_names))
    assert np.isfinite(labels).all()
    assert not np.isinf(entries(data.X)).any()
    return "data"


if __name__ == "__main__":
    end, outcomes = time.monotonic() + float(sys.argv[1]), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed, name in enumerate(itertools.cycle(SAMPLES)):
            (path := Path(folder, name)).write_bytes(mutated(SAMPLES[name], seed))
            outcome = read_or_refuse(path)
            outcomes[name, outcome if isinstance(outcome, str) else f"seed {seed}: {outcome}"] += 1
            if time.monotonic() > end:
                break
    print(*sorted(outcomes.items()), sep="\n")

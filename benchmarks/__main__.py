import argparse
import importlib
import sys
from pathlib import Path

BENCHMARKS = (
    "answers",
    "screen",
    "desks",
    "scale",
    "mail",
    "language",
    "patterns",
    "faq",
    "theme",
    "mining",
    "methods",
    "inquiries",
    "routing",
    "acts",
    "api",
    "pages",
    "suggestions",
    "recognition",
    "discovery",
    "pairing",
    "suspects",
    "history",
    "crashes",
    "cluster",
    "workers",
    "interfaces",
    "soak",
)

parser = argparse.ArgumentParser(prog="benchmarks")
parser.add_argument("names", nargs="*", default=BENCHMARKS, help=f"any of {', '.join(BENCHMARKS)}")
parser.add_argument("--data", type=Path, required=True)

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent.parent / "tests"))  # For their servers.
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        sys.exit(f"{arguments.data} is no folder. Give DATA=FOLDER; docs/measurements.md says what it holds.")
    met = []
    for name in arguments.names:
        benchmark = importlib.import_module(f"benchmarks.{name}")
        print(f"\n{benchmark.__doc__}")
        for row in benchmark.run(arguments.data):
            print(row, flush=True)
            met.append(row.is_met)
    sys.exit(not all(met))

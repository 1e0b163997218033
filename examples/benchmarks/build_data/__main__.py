"""Build the benchmarks' data folder from downloaded files, and name those that are missing."""

import argparse
import sys
from pathlib import Path

from . import RECIPES
from .fingerprints import differing
from .recipe import build, download, missing


def main(arguments: list[str]) -> bool:
    """Return whether every folder asked for is there, and is as the tables had it."""
    parser = argparse.ArgumentParser("python -m examples.benchmarks.build_data", None, __doc__)
    parser.add_argument("downloads", type=Path, help="the folder of downloaded files")
    parser.add_argument("data", type=Path, help="the folder to build")
    parser.add_argument("--only", nargs="+", choices=RECIPES, default=RECIPES, metavar="FOLDER")
    parser.add_argument("--download", action="store_true", help="fetch the missing files")
    options, is_complete = parser.parse_args(arguments), True
    for name in options.only:
        recipe, target = RECIPES[name], options.data / name
        if not any(target.glob("*")):
            if options.download:
                download(recipe, options.downloads)
            if absent := missing(recipe, options.downloads):
                print(f"{name}: not built. Save these files, or pass --download:")
                for file, address in absent.items():
                    print(f"    {options.downloads / file}  from  {address}")
                is_complete = False
                continue
            build(recipe, options.downloads, target)
        if files := differing(target):
            print(f"{name}: other values than the tables had, in {', '.join(files)}")
            is_complete = False
        else:
            print(f"{name}: ready")
    return is_complete


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))

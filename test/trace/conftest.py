import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

from compiled import build_in_place

build_in_place()

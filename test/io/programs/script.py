import shutil
import subprocess
from pathlib import Path

from mpi4py import MPI

with open("data/text", "w") as text:
    for line in range(5000):
        print(line, file=text)
        if line == 2500:
            subprocess.run(["true"], stdout=text, check=True)
shutil.copyfile("data/text", "data/copy")
assert Path("data/copy").read_text().count("\n") == 5000
MPI.Finalize()

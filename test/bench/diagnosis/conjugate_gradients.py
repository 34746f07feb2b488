"""Solves a 250 x 250 Laplacian several times with PETSc's conjugate gradients."""

import sys

import petsc4py

petsc4py.init(sys.argv)
from petsc4py import PETSc  # noqa: E402

SIDE = 250

matrix = PETSc.Mat().createAIJ([SIDE * SIDE] * 2, nnz=(5, 2))
for row in range(*matrix.getOwnershipRange()):
    i, j = divmod(row, SIDE)
    around = [(i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)]
    columns = [a * SIDE + b for a, b in around if 0 <= a < SIDE and 0 <= b < SIDE]
    matrix.setValues(row, [row, *columns], [4.0] + [-1.0] * len(columns))
matrix.assemble()

solver = PETSc.KSP().create()
solver.setOperators(matrix)
solver.setType("cg")
solver.getPC().setType("none")
solver.setTolerances(rtol=1e-10)
solution, right_side = matrix.createVecs()
right_side.set(1)
for _ in range(20):
    solver.solve(right_side, solution)

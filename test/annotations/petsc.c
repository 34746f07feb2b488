/* Conjugate gradients for a Laplacian in one dimension, in a stage of its own. */
#if __has_include(<petscksp.h>) /* the linter has none */
#include <petscksp.h>

int main(int argc, char **argv)
{
    enum { SIZE = 200 };
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    Mat matrix;
    PetscInt first, end;
    PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, SIZE, SIZE, 3, NULL, 2,
                           NULL, &matrix));
    PetscCall(MatGetOwnershipRange(matrix, &first, &end));
    for (PetscInt row = first; row < end; row++) {
        PetscInt columns[] = {row - 1, row, row + 1 < SIZE ? row + 1 : -1};
        PetscScalar values[] = {-1, 2, -1};
        PetscCall(MatSetValues(matrix, 1, &row, 3, columns, values, INSERT_VALUES));
    }
    PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));

    Vec solution, load;
    KSP solver;
    PetscLogStage stage;
    PetscCall(MatCreateVecs(matrix, &solution, &load));
    PetscCall(VecSet(load, 1));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
    PetscCall(KSPSetOperators(solver, matrix, matrix));
    PetscCall(KSPSetFromOptions(solver));
    PetscCall(PetscLogStageRegister("Solving", &stage));
    PetscCall(PetscLogStagePush(stage));
    PetscCall(KSPSolve(solver, load, solution));
    PetscCall(PetscLogStagePop());
    PetscCall(PetscFinalize());
}
#endif

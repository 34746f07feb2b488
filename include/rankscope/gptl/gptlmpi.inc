! GPTL's collective calls, for fixed and free form.
      integer, external :: gptlpr_summary
      integer, external :: gptlpr_summary_file
      integer, external :: gptlbarrier

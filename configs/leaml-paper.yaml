# Exactly the eight columns of the LEAML paper's Tables 3-11.
name: leaml-paper
task: le
seed: 0
rope: 0.01    # as the paper states
datasets: [SJAFFE, Natural_Scene, SBU_3DFE, Yeast_spoem, Yeast_alpha, Yeast_cdc, Yeast_cold,
           Yeast_diau, Yeast_dtt, Yeast_elu, Yeast_heat, Yeast_spo, Yeast_spo5, Movie]
methods: [LP, ML, GLLE, {name: LESC, per_dataset: {SJAFFE: {beta: 0.01}}}, MDLRML, PLEA, LDML-R, LEAML]

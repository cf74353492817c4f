# The LEAML paper's label-enhancement experiment (its Tables 3-11), with two simple baselines and BayesLE.
name: le
task: le
seed: 0
rope: 0.01    # as the paper states
datasets:
  - SJAFFE
  - Natural_Scene
  - SBU_3DFE
  - Yeast_spoem
  - Yeast_alpha
  - Yeast_cdc
  - Yeast_cold
  - Yeast_diau
  - Yeast_dtt
  - Yeast_elu
  - Yeast_heat
  - Yeast_spo
  - Yeast_spo5
  - Movie
methods:
  - LP
  - ML
  - GLLE
  # LESC's authors choose beta for each set by the truth. One value serves all but the smallest.
  - {name: LESC, per_dataset: {SJAFFE: {beta: 0.01}}}
  - MDLRML
  - PLEA
  - LDML-R
  - LEAML
  - Uniform
  - Softmax
  - BayesLE

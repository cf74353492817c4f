# The LEAML paper can be read in several ways. Each column changes the first in the way it names.
name: leaml-readings
task: le
seed: 0
datasets: [SJAFFE, Natural_Scene, SBU_3DFE, Yeast_spoem, Yeast_alpha, Yeast_cdc, Yeast_cold,
           Yeast_diau, Yeast_dtt, Yeast_elu, Yeast_heat, Yeast_spo, Yeast_spo5, Movie]
methods:
  - {name: LEAML, label: As written}
  - {name: LEAML, label: Exact dominant, params: {eigenvectors: dominant}}
  - {name: LEAML, label: Smallest, params: {eigenvectors: smallest}}
  - {name: LEAML, label: Eq. 7, params: {eigenvectors: regression}}
  - {name: LEAML, label: Row weights, params: {propagation: row}}
  - {name: LEAML, label: No label factor, params: {label_factor: false}}
  - {name: LEAML, label: Iterative scaling, params: {solver: iis}}
  - Uniform

# Every classifier on the LKLR paper's ten sets, with the one split that its numbers come from.
name: mll
task: mll
seed: 0
split: {kind: paper}
datasets: [emotions, medical, cal500, birds, enron, yeast, image, scene, corel5k, bibtex]
methods:
  - LKLR
  - LKLR-balanced
  - ML2
  - ML-kNN
  - MLNB
  - MLFE
  - BP-MLL
  - LEAML
  - MDLRML
  - PLEA
  - LDML-R
  - Prior
  - RandomForest
  - KernelBlend

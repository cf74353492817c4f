# Enhancers on labels that people made. The 0/1 labels are one rater's, or the majority of three.
# The truth is the other raters' votes, and the features come from the texts.
name: natural
task: le
seed: 0
binarise:
  - {rule: rater}
  - {rule: majority, raters: 3}
datasets: [ChaosNLI_snli, ChaosNLI_mnli, BRIGHTER_arq, BRIGHTER_ron]
methods:
  - Uniform
  - Softmax
  - Share
  - LP
  - GLLE
  - KM
  - BayesLE
  - {name: BayesLE, label: BayesLE-10, rated: 10}

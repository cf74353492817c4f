# Generated multi-label sets. It takes a few seconds, and needs no download.
name: quick-mll
task: mll
seed: 0
split: {kind: holdout, train: 0.5, repeats: 3}
datasets: [synthetic-tags-linear, synthetic-tags-curved, synthetic-tags-clusters,
           synthetic-tags-words]
methods: [LKLR, ML2, ML-kNN, Prior, KernelBlend]

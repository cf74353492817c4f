# Generated sets with known distributions. It takes a few seconds, and needs no download.
name: quick
task: le
seed: 0
datasets: [synthetic-linear, synthetic-curved, synthetic-clusters, synthetic-flat, synthetic-peaked,
           synthetic-words]
methods: [LP, ML, GLLE, LEAML, Uniform, Softmax, BayesLE]

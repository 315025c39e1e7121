# Written by scripts/refit.
layers: []

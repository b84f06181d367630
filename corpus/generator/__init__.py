"""Makes Warp captures with known answers. `corpus/README.md` describes them."""

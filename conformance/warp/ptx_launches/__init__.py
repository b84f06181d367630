"""Makes CUDA captures of Warp's own kernels with no GPU, for test_cuda_warp_ptx.c."""

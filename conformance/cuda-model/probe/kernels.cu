/* The kernels of the probe and of the model's tests. */

extern "C" __global__ void store(int *word, int value) {
    *word = value;
}

extern "C" __global__ void add(int *word, int amount) {
    atomicAdd(word, amount);
}

/* The word's decimal digits then tell what ran, and in which order. */
extern "C" __global__ void append(int *word, int digit) {
    *word = *word * 10 + digit;
}

extern "C" __global__ void store_at(int *words, int index) {
    words[index] = 1;
}

/* Each thread leaves its number in the next free word after words[0], which counts them. */
extern "C" __global__ void sign_in(int *words) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    words[1 + atomicAdd(words, 1)] = (int)(block * blockDim.x * blockDim.y * blockDim.z + thread);
}

__device__ int call_count;

extern "C" __global__ void count_calls(int *word) {
    *word = ++call_count;
}

struct mixed {
    char small;
    double large;
};

extern "C" __global__ void __launch_bounds__(128) add_up(char a, mixed b, short c, int *word) {
    *word = a + b.small + (int)b.large + c;
}

extern "C" __global__ void set_condition(cudaGraphConditionalHandle handle, const int *word) {
    cudaGraphSetConditional(handle, *word != 0);
}

extern "C" __global__ void choose(cudaGraphConditionalHandle yes, cudaGraphConditionalHandle no, const int *word) {
    cudaGraphSetConditional(yes, *word != 0);
    cudaGraphSetConditional(no, *word == 0);
}

/* A budget of -1 says that it ran out. */
extern "C" __global__ void set_within_budget(cudaGraphConditionalHandle handle, const int *word, int *budget) {
    bool goes_on = *word != 0 && *budget >= 0 && --*budget >= 0;
    cudaGraphSetConditional(handle, goes_on);
}

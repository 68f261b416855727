// An extension's kernel, which launches the library's.
__global__ void store_next(int *out);

namespace TORCH_EXTENSION_NAME {
__global__ void parent(int *out) { store_next<<<1, 1>>>(out); }

const char *launch(int *out) {
  parent<<<1, 1>>>(out);
  const cudaError_t error = cudaGetLastError();
  return error ? cudaGetErrorString(error) : nullptr;
}
} // namespace TORCH_EXTENSION_NAME

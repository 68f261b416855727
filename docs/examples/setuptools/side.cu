// A Python extension, compiled once with -DSIDE=left and once with -DSIDE=right.
#include <Python.h>

#define TEXT(name) #name
#define NAME(side) TEXT(side)
#define JOIN(a, b) a##b
#define INIT(side) JOIN(PyInit_, side)

__device__ int next_count();

static __global__ void bump(int *out) { *out = next_count(); }

static PyObject *next(PyObject *, PyObject *) {
  int *slot = nullptr, value = 0;
  cudaError_t error = cudaMalloc(&slot, sizeof value);
  if (!error) {
    bump<<<1, 1>>>(slot);
    error = cudaGetLastError();
  }
  if (!error) error = cudaMemcpy(&value, slot, sizeof value, cudaMemcpyDeviceToHost);
  cudaFree(slot);
  return error ? PyErr_Format(PyExc_RuntimeError, "%s", cudaGetErrorString(error))
               : PyLong_FromLong(value);
}

static PyMethodDef methods[] = {{"next", next, METH_NOARGS, "Counts on the GPU."}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, NAME(SIDE), nullptr, -1, methods};

PyMODINIT_FUNC INIT(SIDE)() { return PyModule_Create(&definition); }

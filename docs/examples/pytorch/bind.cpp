#include <torch/csrc/utils/pybind.h>

namespace TORCH_EXTENSION_NAME {
const char *launch(int *out);
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("next", [](const at::Tensor &out) {
    const char *error = TORCH_EXTENSION_NAME::launch(out.data_ptr<int>());
    TORCH_CHECK(!error, error);
    return out.item<int>();
  });
}

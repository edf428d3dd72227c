// Stands in for CUDA's driver, so that the real Python packages can launch without a GPU.
//
// It copies each parameter from its pointer as the driver does, at the size that the kernel declares, and runs the
// kernels of kernels.cu on the CPU. KERNELS lists those. Of a module of PTX it reads the one parameter's type.

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <utility>

#define __global__
#define __device__
#include "kernels.cu"

namespace {

using Kernel = std::function<void(void **)>;

constexpr uintptr_t DEVICE_MEMORY = 0x700000000;

template <typename T> T load(const void *from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    // A GPU faults on the host's addresses.
    if constexpr (std::is_pointer_v<T>) {
        if (value != nullptr && reinterpret_cast<uintptr_t>(value) != DEVICE_MEMORY) {
            std::abort();
        }
    }
    return value;
}

template <typename... T, size_t... index> void call(void (*kernel)(T...), void **values, std::index_sequence<index...>) {
    kernel(load<T>(values[index])...);
}

template <typename... T> Kernel wrap(void (*kernel)(T...)) {
    return [kernel](void **values) { call(kernel, values, std::index_sequence_for<T...>()); };
}

template <typename T> void echo(T value) { out[0] = value; }

#define KERNEL(name) {#name, wrap(name)},
std::map<std::string, Kernel> kernels = {KERNELS};
std::map<std::string, Kernel> by_declaration = {
    {".param .u32", wrap(echo<int32_t>)},
    {".param .u64", wrap(echo<int64_t>)},
    {".param .f32", wrap(echo<float>)},
    {".param .f64", wrap(echo<double>)},
};

} // namespace

extern "C" {

int cuDriverGetVersion(int *version) {
    *version = 13000;
    return 0;
}

int cuModuleLoad(const char **module, const char *) {
    *module = nullptr;
    return 0;
}

int cuModuleLoadData(const char **module, const char *ptx) {
    *module = strdup(ptx);
    return 0;
}

int cuModuleGetFunction(Kernel **kernel, const char *ptx, const char *name) {
    *kernel = &kernels[name];
    for (auto &[declaration, echoing] : by_declaration) {
        if (ptx != nullptr && std::strstr(ptx, declaration.c_str()) != nullptr) {
            *kernel = &echoing;
        }
    }
    return 0;
}

int cuMemAlloc(uintptr_t *address, size_t) {
    *address = DEVICE_MEMORY;
    return 0;
}

int cuLaunchKernel(Kernel *kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
                   void **values, void **) {
    (*kernel)(values);
    return 0;
}

int cuGetProcAddress_v2(const char *name, void **function, int, uint64_t, int *) {
#define ENTRY(name) {#name, reinterpret_cast<void *>(name)}
    static std::map<std::string, void *> entries = {
        ENTRY(cuDriverGetVersion),  ENTRY(cuModuleLoad), ENTRY(cuModuleLoadData),
        ENTRY(cuModuleGetFunction), ENTRY(cuMemAlloc),   ENTRY(cuLaunchKernel),
    };
    *function = entries[name];
    return 0;
}
}
